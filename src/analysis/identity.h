/* What stays the same about an effect from one run to the next, and from one machine to another. */
#pragma once

#include "base/tally.h"
#include "model/run.h"
#include "store/redact.h"

/* What was peculiar to one run. */
typedef struct {
    IdentityRules rules;
    Map anchors;           /* from a directory, such as the root, to what stands for it */
    Map pids;              /* from a command's id to its pid, as text */
    Tally varying;         /* the paths whose last name differs in each run */
    const char **patterns; /* for each of those, the key in `pattern_texts` for that name */
    Map pattern_texts;
    Tally plain; /* the paths that only the first release's rules take for varying */
} Identities;

/* A run that was recorded under older rules than `rules` is read by those. */
void identities_load(Run *run, IdentityRules rules, Identities *ret_identities);

/* For a caller that asks only about escapes. In a run with none, no name takes up memory. */
void identities_load_for_escapes(Run *run, Identities *ret_identities);

void identities_free(Identities *identities);
#define AUTO_IDENTITIES __attribute__((cleanup(identities_free)))

/* Returns the path's last name with a * for each part that varies, or NULL if none does. */
const char *varying_name(const Identities *identities, const char *path);

/* Such as "./out/tmp*.json", "~/.app", "$WORKSPACE/state", "pid:*" or "tcp:127.0.0.1:*". */
char *identity_of_target(const Identities *identities, const char *target) NEVER_NULL;

Escape escape_of(const Identities *identities, const EffectRecord *effect);

/* The same with the target's last name as it is, for one that only seems to be generated. */
Escape literal_escape_of(const Identities *identities, const EffectRecord *effect);

/* A copy, as it would be had the redactor seen its effect. The redactor may be NULL. */
Escape escape_redacted(const Escape *escape, const Redactor *redactor);

void escape_free(Escape *escape);
#define AUTO_ESCAPE __attribute__((cleanup(escape_free)))

/* Whether the current rules would give it a narrower identity than these do. */
bool identity_is_loose(const Identities *identities, const EffectRecord *effect);

/* Two of a kind are the same if these texts are equal. To create a file is to overwrite it. */
char *escape_key(const Escape *escape) NEVER_NULL;
char *identity_of_effect(const Identities *identities, const EffectRecord *effect) NEVER_NULL;
char *identity_of_change(const Identities *identities, const ChangeRecord *change) NEVER_NULL;
char *identity_of_command(const Identities *identities, const CommandRecord *command) NEVER_NULL;
