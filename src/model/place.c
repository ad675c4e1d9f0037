#include "model/place.h"

#include "base/file.h"

void place_copy(const Place *place, Place *ret_copy)
{
    *ret_copy = *place;
    ret_copy->path = copy_optional(place->path);
    ret_copy->last_link = copy_optional(place->last_link);
    ret_copy->container = copy_optional(place->container);
    ret_copy->name = copy_optional(place->name);
    ret_copy->links = (StringList){0};
    list_add_all(&ret_copy->links, &place->links);
    ret_copy->directory = place->directory < 0 ? -1 : fcntl(place->directory, F_DUPFD_CLOEXEC, 0);
}

void place_free(Place *place)
{
    free(place->path);
    free(place->name);
    free(place->last_link);
    free(place->container);
    list_free(&place->links);
    close_descriptor(&place->directory);
    *place = PLACE_NOWHERE;
}
