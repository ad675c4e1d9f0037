/* Why something could not be seen or kept. */
#pragma once

typedef enum {
    GAP_NONE,
    GAP_UNREADABLE_PROCESS,
    GAP_UNRESOLVED_PATH,
    GAP_UNKNOWN_CALL,
    GAP_SECCOMP_LISTENER,
    GAP_UNSEEN_SOCKET,
    GAP_LANDLOCK_REFUSED,
    GAP_UNSHADOWED,
    GAP_SHADOW_DIFFERS,
    GAP_UNSAVED,
    GAP_LOST_PRIVILEGE,
    GAP_CACHED_RESULT,
    GAP_CUT_SHORT,
    GAP_STOPPED_EARLY,
    GAP_UNTRIED_GUARDS,
    GAP_COUNT,
} GapKind;

extern const char *const gap_names[GAP_COUNT + 1];
