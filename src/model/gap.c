#include "model/gap.h"

const char *const gap_names[GAP_COUNT + 1] = {
    [GAP_NONE] = "none",
    [GAP_UNREADABLE_PROCESS] = "unreadable-process",
    [GAP_UNRESOLVED_PATH] = "unresolved-path",
    [GAP_UNKNOWN_CALL] = "unknown-call",
    [GAP_SECCOMP_LISTENER] = "seccomp-listener",
    [GAP_UNSEEN_SOCKET] = "unseen-socket",
    [GAP_LANDLOCK_REFUSED] = "second-wall",
    [GAP_UNSHADOWED] = "unshadowed",
    [GAP_SHADOW_DIFFERS] = "shadow-differs",
    [GAP_UNSAVED] = "unsaved",
    [GAP_LOST_PRIVILEGE] = "lost-privilege",
    [GAP_CACHED_RESULT] = "cached-result",
    [GAP_CUT_SHORT] = "cut-short",
    [GAP_STOPPED_EARLY] = "stopped-early",
    [GAP_UNTRIED_GUARDS] = "untried-guards",
    [GAP_COUNT] = "unknown",
};
