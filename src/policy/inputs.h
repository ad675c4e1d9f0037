/* What a policy is made from, and who it is asked about. */
#pragma once

#include "base/list.h"

#include <sys/types.h>

typedef struct Preset Preset;

/* Paths are canonical. The policy keeps copies. */
typedef struct {
    const char *root;
    const char *home;
    const char *working_directory;
    const char *store;
    const StringList *environment;            /* as inherited */
    const StringList *command;                /* that is to be run, or NULL */
    const Preset *(*preset_at)(size_t index); /* in the order they apply, and then NULL */
} PolicyInputs;

typedef enum {
    RULE_ALLOW,
    RULE_DENY,
    RULE_HIDE,
    RULE_LIVE,
    RULE_ALLOW_READ,
} RuleKind;

/* What a command is for: some writes are allowed only to make's own machinery, or to git. */
typedef enum {
    ROLE_OTHER,
    ROLE_MAKE,
    ROLE_RECIPE,
    ROLE_TEST_DRIVER,
    ROLE_HARNESS_TOOL,
    ROLE_GIT,         /* any other command of git's */
    ROLE_GIT_QUERY,   /* it refreshes the index if it can */
    ROLE_GIT_REFRESH, /* it does nothing else, and fails if it cannot */
} Role;

static inline bool role_is_makes(Role role)
{
    return role >= ROLE_MAKE && role <= ROLE_HARNESS_TOOL;
}

/* Who makes an effect. Any pointer may be NULL. */
typedef struct {
    const char *exe;
    const char *cwd; /* when its command started */
    Role role;
    const char *test;
    const StringList *argv;
    pid_t tid;
} Actor;
