#include "shadow/redirect/shortcuts.h"

#include "base/memory.h"

#include <limits.h>
#include <unistd.h>

/* A link's target is limited too, so a longer one goes through the link before it. */
enum {
    LONGEST_STRETCH = PATH_MAX - 2 * NAME_MAX
};

char *shortcut_to(Shortcuts *shortcuts, const char *path, size_t limit)
{
    char *result = copy_text(path);
    while (strlen(result) >= limit) {
        /* Never as far as the last name, which may be a link that is not to be followed. */
        size_t end = strlen(result);
        while (end > 0 && strchr("/.", result[end - 1]))
            end--;
        const char *const cut = memrchr(result, '/', end < LONGEST_STRETCH ? end : LONGEST_STRETCH);
        const Key stretch = {result, cut ? (size_t)(cut - result) : 0};
        const char *link = map_get(&shortcuts->links, stretch);
        if (!link) {
            AUTO_FREE char *target = copy_prefix(result, stretch.size);
            AUTO_FREE char *made =
                format_text("%s/%zu", shortcuts->directory, map_count(&shortcuts->links));
            if (strlen(made) >= stretch.size || symlink(target, made) < 0)
                break;
            link = made;
            map_put(&shortcuts->links, stretch, take_text(&made));
        }
        replace_text(&result, format_text("%s%s", link, result + stretch.size));
    }
    return result;
}

void shortcuts_free(Shortcuts *shortcuts)
{
    map_free(&shortcuts->links, free);
}
