/*
 * What stays the same about an effect from one run to the next, and from one machine to another.
 * Two things are the same if their identities are equal as text.
 */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "store/reader.h"

enum {
    RANDOM_LETTERS = 6 /* as many as mkstemp and mkdtemp choose */
};

typedef struct {
    size_t start;
    size_t end; /* both 0 if there is none */
} NameSpan;

/* Where mkstemp's letters would be: the last long run of letters, digits and underscores. */
NameSpan last_long_word(const char *name);

/* The key "identity" of a baseline or an inventory. A file without it is of the first release. */
typedef enum {
    IDENTITY_CURRENT,
    /* Every write is the same, and every name that was made exclusively has a generated part. */
    IDENTITY_FIRST_RELEASE,
} IdentityRules;

enum {
    IDENTITY_VERSION = 2
};

IdentityRules identity_rules_of(const json_t *head);

/* `test` may be NULL. */
typedef struct {
    const char *op;
    bool appends;
    const char *test;
    const char *target;
} EscapeFacts;

/* What was peculiar to one run. Start from a zeroed one, and free it whatever the result. */
typedef struct {
    IdentityRules rules;
    Map plain_names;  /* the paths that only the first release's rules take for generated */
    Map anchors;      /* from a directory, such as the root, to what stands for it */
    Map stable_names; /* from a path whose last name differs in each run to that name's pattern */
    Map pids;         /* from a command's id to its pid, as text */
} Identities;

/* Learns all of it from a finished run. */
int identities_load(Identities *identities, const Inventory *inventory, Error *error);

/* The same piece by piece, for a run that is still going. `root` and `home` may be NULL. */
void identities_set_run_directories(Identities *identities, const char *root, const char *home);
void identities_add_sentinel(Identities *identities, const char *variable, const char *path);
void identities_add_command(Identities *identities, int64_t command, pid_t pid);
void identities_add_target(Identities *identities, const char *target, bool is_unique_name,
                           const char *name_pattern, int64_t command);
void identities_add_effect(Identities *identities, const json_t *effect);

void identities_free(Identities *identities);
#define AUTO_IDENTITIES __attribute__((cleanup(identities_free)))

/* Such as "./out/tmp*.json", "~/.app", "$WORKSPACE/state", "pid:*" or "tcp:127.0.0.1:*". */
char *identity_of_target(const Identities *identities, const char *target) NEVER_NULL;

/* The test less its parameters. */
char *identity_of_test(const char *test) NEVER_NULL;

/* The op, whether it only appends, the test less its parameters, and the target. */
char *identity_of_escape(const Identities *identities, const EscapeFacts *facts) NEVER_NULL;

/* Whether the current rules would give it a narrower identity than these do. */
bool identity_is_loose(const Identities *identities, const EscapeFacts *facts);

/* These take an element of the inventory's array of that name. */
char *identity_of_effect(const Identities *identities, const json_t *effect) NEVER_NULL;
char *identity_of_change(const Identities *identities, const json_t *change) NEVER_NULL;
char *identity_of_command(const Identities *identities, const json_t *command) NEVER_NULL;
