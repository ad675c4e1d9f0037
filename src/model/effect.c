#include "model/effect.h"

#include "base/text.h"

#include <sys/sysmacros.h>

const char *const op_names[OP_COUNT + 1] = {
    [OP_CREATE] = "create",
    [OP_WRITE] = "write",
    [OP_TRUNCATE] = "truncate",
    [OP_DELETE] = "delete",
    [OP_RENAME_FROM] = "rename-from",
    [OP_RENAME_TO] = "rename-to",
    [OP_LINK_FROM] = "link-from",
    [OP_LINK_TO] = "link-to",
    [OP_SYMLINK] = "symlink",
    [OP_MKDIR] = "mkdir",
    [OP_RMDIR] = "rmdir",
    [OP_MKNOD] = "mknod",
    [OP_CHMOD] = "chmod",
    [OP_CHOWN] = "chown",
    [OP_TIMES] = "times",
    [OP_ATTRIBUTE] = "attribute",
    [OP_READ] = "read",
    [OP_BIND] = "bind",
    [OP_LISTEN] = "listen",
    [OP_CONNECT] = "connect",
    [OP_SEND] = "send",
    [OP_SIGNAL] = "signal",
    [OP_SYSTEM] = "system",
    [OP_EXEC] = "exec",
    [OP_LEAK] = "leak",
    [OP_COUNT] = "unknown",
};

const char *const access_names[ACCESS_COUNT + 1] = {"read", "probe", "list", "unknown"};

const char *const outcome_names[OUTCOME_COUNT + 1] = {
    [OUTCOME_BLOCKED] = "blocked",     [OUTCOME_SHADOWED] = "shadowed", [OUTCOME_FAKED] = "faked",
    [OUTCOME_PERFORMED] = "performed", [OUTCOME_FAILED] = "failed",     [OUTCOME_COUNT] = "unknown",
};

const char *target_path(const char *target)
{
    if (after_prefix(target, "unix:/") || after_prefix(target, "exec:/"))
        return strchr(target, '/');
    return target[0] == '/' ? target : NULL;
}

bool effect_adds_name(const Effect *effect)
{
    return op_can_add_name(effect->op) && effect->place.presence == PLACE_VACANT;
}

bool effect_removes_name(const Effect *effect)
{
    return effect->op == OP_DELETE || effect->op == OP_RMDIR ||
           (effect->op == OP_RENAME_FROM && !effect->exchanges);
}

bool effect_moves_tree(const Effect *effect)
{
    return (effect->op == OP_RENAME_FROM || effect->exchanges) && place_is(&effect->place, S_IFDIR);
}

bool is_harmless_device(const struct stat *info)
{
    static const struct {
        unsigned major, minor;
    } devices[] = {
        {1, 3}, /* null */
        {1, 5}, /* zero */
        {1, 7}, /* full */
        {1, 8}, /* random */
        {1, 9}, /* urandom */
        {5, 0}, /* tty */
        {5, 2}, /* ptmx */
    };
    for (size_t i = 0; S_ISCHR(info->st_mode) && i < COUNT_OF(devices); i++)
        if (info->st_rdev == makedev(devices[i].major, devices[i].minor))
            return true;
    return false;
}

void effect_free(Effect *effect)
{
    free(effect->target);
    free(effect->as_written);
    free(effect->detail);
    place_free(&effect->place);
}
