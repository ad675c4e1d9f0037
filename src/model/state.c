#include "model/state.h"

#include "base/text.h"

static bool same_content(const State *before, const State *after)
{
    if ((before->mode & S_IFMT) != (after->mode & S_IFMT))
        return false;
    if (S_ISREG(before->mode))
        return before->size == after->size && same_digest(&before->content, &after->content);
    return same_optional(before->target, after->target) &&
           before->device_number == after->device_number;
}

static bool same_metadata(const State *before, const State *after)
{
    const bool is_as_old = before->modified.tv_sec == after->modified.tv_sec &&
                           before->modified.tv_nsec == after->modified.tv_nsec;
    return before->mode == after->mode && before->owner == after->owner &&
           before->group == after->group && same_digest(&before->attributes, &after->attributes) &&
           (is_as_old || !S_ISREG(before->mode));
}

Change state_compare(const State *before, const State *after)
{
    if (!state_exists(before))
        return state_exists(after) ? CHANGE_CREATED : CHANGE_NONE;
    if (!state_exists(after))
        return CHANGE_DELETED;
    if (!same_content(before, after))
        return CHANGE_MODIFIED;
    return same_metadata(before, after) ? CHANGE_NONE : CHANGE_METADATA;
}

const char *change_name(Change change)
{
    static const char *const names[] = {
        [CHANGE_NONE] = "unchanged",    [CHANGE_CREATED] = "created",
        [CHANGE_MODIFIED] = "modified", [CHANGE_DELETED] = "deleted",
        [CHANGE_METADATA] = "metadata",
    };
    return names[change];
}

const char *file_type_name(mode_t mode)
{
    switch (mode & S_IFMT) {
    case S_IFDIR:
        return "directory";
    case S_IFLNK:
        return "symlink";
    case S_IFIFO:
        return "fifo";
    case S_IFSOCK:
        return "socket";
    case S_IFCHR:
    case S_IFBLK:
        return "device";
    default:
        return "file";
    }
}

State state_copy(const State *state)
{
    State copy = *state;
    copy.target = copy_optional(state->target);
    return copy;
}

void state_free(State *state)
{
    free(state->target);
    *state = (State){0};
}
