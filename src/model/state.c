#include "model/state.h"

#include "base/text.h"

#include <dirent.h>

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

const char *const change_names[CHANGE_COUNT + 1] = {"unchanged", "created",  "modified",
                                                    "deleted",   "metadata", "unknown"};
const char *const file_type_names[TYPE_COUNT + 1] = {NULL,   "file",   "directory", "symlink",
                                                     "fifo", "socket", "device",    "file"};

FileType file_type_of(mode_t mode)
{
    static const FileType types[] = {
        [DT_REG] = TYPE_FILE,   [DT_DIR] = TYPE_DIRECTORY,    [DT_LNK] = TYPE_SYMLINK,
        [DT_FIFO] = TYPE_FIFO,  [DT_SOCK] = TYPE_SOCKET,      [DT_CHR] = TYPE_DEVICE,
        [DT_BLK] = TYPE_DEVICE, [IFTODT(S_IFMT)] = TYPE_NONE,
    };
    return mode && !types[IFTODT(mode)] ? TYPE_FILE : types[IFTODT(mode)];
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
