#include "run/hard_links.h"

#include "base/file.h"
#include "base/text.h"

#include <linux/magic.h>
#include <sys/vfs.h>

/* An overlay goes on counting the names that an upper layer has deleted, as in a Docker image. */
static bool has_true_link_count(const Place *place)
{
    struct statfs info;
    return statfs(place->path, &info) == 0 && info.f_type != OVERLAYFS_SUPER_MAGIC;
}

static void add_if_protected(ProtectedHardLinks *hard_links, Policy *policy, const Effect *effect,
                             const Actor *actor, const char *name)
{
    ProtectedHardLink hard_link = {
        .effect = {.op = effect->op,
                   .target = copy_text(name),
                   .as_written = copy_optional(effect->as_written),
                   .detail = format_text("through its hard link %s", effect->target),
                   .place = {.path = copy_text(name),
                             .presence = PLACE_OCCUPIED,
                             .directory = -1,
                             .info = effect->place.info},
                   .truncates = effect->truncates}};
    hard_link.verdict = policy_judge(policy, &hard_link.effect, NULL, actor);
    if (hard_link.verdict.ruling == RULING_PROTECTED)
        APPEND(hard_links->items, hard_links->count, hard_link);
    else
        effect_free(&hard_link.effect);
}

ProtectedHardLinks hard_links_find(LinkedFiles *files, Policy *policy, const View *view,
                                   const Effect *effect, const Actor *actor)
{
    ProtectedHardLinks hard_links = {0};
    const Place *const place = &effect->place;
    if (effect->kind != TARGET_FILE || effect->owner != OWNER_OUTSIDE || !place_is(place, S_IFREG))
        return hard_links;
    if (effect->op == OP_LINK_FROM && place->info.st_nlink < 2)
        map_put(&files->linked_by_run, INODE_KEY(&place->info), NULL);
    if (place->info.st_nlink < 2 || !op_changes_file_itself(effect->op) || place->is_private ||
        map_contains(&files->linked_by_run, INODE_KEY(&place->info)) ||
        policy_is_inherited(policy, effect))
        return hard_links;

    AUTO_LIST StringList names = {0};
    const int unfound = aliases_search(&files->aliases, view, place->path, &place->info);
    aliases_list(&files->aliases, view, place->path, &place->info, &names);
    for (size_t i = 0; i < names.count; i++)
        add_if_protected(&hard_links, policy, effect, actor, names.items[i]);
    /* A shadow's own count may be an overlay's, so the host's file is asked. */
    if (unfound > 0 && has_true_link_count(place))
        hard_links.unfound = unfound;
    return hard_links;
}

void hard_links_follow(LinkedFiles *files, const Effect *from, const Effect *to)
{
    const struct stat *const info = &from->place.info;
    if (!place_is(&from->place, S_IFREG) || !from->place.path || !to->place.path)
        return;
    map_remove(&files->linked_by_run, INODE_KEY(info));
    aliases_note(&files->aliases, from->place.path, info);
    aliases_note(&files->aliases, to->place.path, info);
}

void hard_links_free(ProtectedHardLinks *hard_links)
{
    for (size_t i = 0; i < hard_links->count; i++)
        effect_free(&hard_links->items[i].effect);
    free(hard_links->items);
}

void linked_files_free(LinkedFiles *files)
{
    aliases_free(&files->aliases);
    map_free(&files->linked_by_run, NULL);
}
