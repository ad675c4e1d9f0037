/* The table of options, which the command line, the config file and --help all read. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

typedef enum {
    OPTION_ALLOW,
    OPTION_DENY,
    OPTION_HIDE,
    OPTION_HERMETIC,
    OPTION_ALLOW_READ,
    OPTION_STRICT_TEMP,
    OPTION_PRESET,
    OPTION_NO_PRESETS,
    OPTION_ROOT,
    OPTION_CONFIG,
    OPTION_NO_CONFIG,
    OPTION_LIVE,
    OPTION_READS,
    OPTION_STUB,
    OPTION_SCRATCH,
    OPTION_SENTINEL,
    OPTION_UNSET,
    OPTION_SHADOW,
    OPTION_KEEP,
    OPTION_KEEP_ALLOWED,
    OPTION_CHECK,
    OPTION_BASELINE,
    OPTION_GENERATED,
    OPTION_OUTPUT,
    OPTION_TIMEOUT,
    OPTION_LEAKS,
    OPTION_LINGER,
    OPTION_STACKS,
    OPTION_NO_HOOKS,
    OPTION_NO_REDACT,
    OPTION_NO_LANDLOCK,
    OPTION_QUIET,
    OPTION_VERBOSE,
    OPTION_DEBUG,
    OPTION_GUARDS,
    OPTION_LIST,
    OPTION_SINCE,
    OPTION_ITERATE,
    OPTION_MEMORY,
    OPTION_JOBS,
    OPTION_ONLY,
    OPTION_SHARD,
    OPTION_RED_CONTROL,
    OPTION_FORMAT,
    OPTION_ALL,
    OPTION_CONTENTS,
    OPTION_OLDER_THAN,
    OPTION_MAX_FILE_SIZE,
    OPTION_FROM,
    OPTION_AT,
    OPTION_JSON,
    OPTION_TO,
    OPTION_DRY_RUN,
    OPTION_FORCE,
    OPTION_STORE,
    OPTION_COLOR,
    OPTION_HELP,
    OPTION_COUNT,
} OptionId;

/* A command takes whole groups. */
typedef enum {
    GROUP_POLICY = 1 << 0,
    GROUP_RUN = 1 << 1,
    GROUP_REPORT = 1 << 2,
    GROUP_COMMON = 1 << 3,
    GROUP_SHADOW = 1 << 4,
    GROUP_GC = 1 << 5,
    GROUP_WATCH = 1 << 6,
    GROUP_HISTORY = 1 << 7,
    GROUP_REPLAY = 1 << 8,
    GROUP_RESTORE = 1 << 9,
    GROUP_SURVEY = 1 << 10,
    GROUP_MERGE = 1 << 11,
    GROUP_INIT = 1 << 12,
} OptionGroup;

typedef enum {
    SET_ANYWHERE,
    SET_OUTSIDE_CHECKOUT, /* it says where we write, which a checkout must not choose */
    SET_BY_FLAG_ONLY,
} Settable;

typedef struct {
    const char *name;
    const char *value_name; /* NULL if it takes none */
    const char *help;
    OptionGroup group;
    Settable settable;
    char letter;
    const char *words; /* the values that it takes, if no other table has them */
} Option;

extern const Option options[OPTION_COUNT];

/* These return OPTION_COUNT if there is none. */
OptionId option_named(const char *name);
OptionId option_with_letter(char letter);

/* Returns the name, in one of `groups`, that `typed` was most likely meant to be, or NULL. */
const char *option_suggest(const char *typed, unsigned groups);
