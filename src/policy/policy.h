/* Effect in, verdict out. */
#pragma once

#include "base/error.h"
#include "fs/view.h"
#include "model/effect.h"
#include "policy/inputs.h"

typedef struct Policy Policy;

typedef enum {
    RULING_ALLOWED,
    RULING_REFUSED_QUIETLY, /* not done, and no escape */
    RULING_PROTECTED,
} Ruling;

typedef struct {
    Ruling ruling;
    const char *rule;  /* "default", or the rule and where it stands; lives as long as the policy */
    bool is_denied;    /* a deny, a hide or the store, and not just the default */
    bool is_store;     /* which not even `watch` lets a run touch */
    bool is_asked_for; /* allowed by an `allow` rule, and not as temp space or a runner's cache */
    bool is_live;      /* an outside socket or process that even the arm may reach */
    bool is_standard;  /* one that the C library needs or that nobody has, which it may too */
    bool is_private;   /* in a directory that only the run has */
    bool is_shared_temp; /* allowed because a run made it in a shared temp directory */
    bool is_optional;    /* the program goes on as before if it is refused */
    bool shows_hidden;   /* not even a shadow may let it happen */
} Verdict;

Policy *policy_new(const PolicyInputs *inputs);
void policy_free(Policy *policy);

/*
 * A relative pattern starts at `anchor`. `origin` is "FILE:LINE", or NULL for a flag. `tests` is
 * the glob of the rule's section, or NULL.
 */
int policy_add_rule(Policy *policy, RuleKind kind, const char *pattern, const char *anchor,
                    const char *origin, const char *tests, Error *error);
int policy_force_preset(Policy *policy, const char *name, Error *error);
void policy_drop_automatic_presets(Policy *policy);
void policy_make_temp_strict(Policy *policy);

/* What the run itself adds, before COMMAND starts. */
void policy_set_view(Policy *policy, const View *view); /* it is the host's until then */
void policy_add_private_directory(Policy *policy, const char *path);
void policy_add_sentinel(Policy *policy, const char *path);
void policy_add_inherited_file(Policy *policy, const struct stat *info);

/* Whether the effect only writes to a file that COMMAND inherited open for writing. */
bool policy_is_inherited(const Policy *policy, const Effect *effect);

/* Adds the paths of the existing outside Unix sockets that even the arm may reach. */
void policy_list_live_sockets(const Policy *policy, StringList *paths);

bool policy_has_strict_temp(const Policy *policy);
bool policy_hides_anything(const Policy *policy);
bool policy_denies_programs(const Policy *policy);

/* Whether a verdict can depend on the actor's test. With none known it is never more lenient. */
bool policy_has_sections(const Policy *policy);

/* Adds each section's glob. */
void policy_list_sections(const Policy *policy, StringList *globs);

/* Notes which of the sections that have matched no test yet would have allowed this escape. */
void policy_note_escape(Policy *policy, const Effect *effect);

/* Adds a sentence on each section that matched no test: all, or those that an escape missed. */
void policy_describe_unmatched_sections(const Policy *policy, bool wants_all, StringList *notes);

/* Whether a preset knows the path as a runner's test results or coverage. */
bool policy_is_runners_report(Policy *policy, const char *path);

Role policy_role_of(Role parent, const char *exe, const StringList *argv);

/* `other` is the other half of a rename or link, or NULL. */
Verdict policy_judge(Policy *policy, const Effect *effect, const Effect *other, const Actor *actor);

/*
 * For a protected effect whose call the kernel would fail anyway: whether it is still an escape,
 * because it would do harm on a machine that has the target.
 */
bool policy_would_harm_elsewhere(const Policy *policy, const Effect *effect);

/* Whether the effect falls on the checkout or the home, where this machine has that read-only. */
bool policy_is_on_read_only_mount(const Policy *policy, const Effect *effect);

/* An allowed effect is let go, and later ends. That is how the policy knows what the run made. */
void policy_effect_begins(Policy *policy, const Effect *effect);
void policy_effect_ends(Policy *policy, const Effect *effect, bool succeeded);

/*
 * The same for an effect in shared temp space, in a call that is allowed as a whole. That is how
 * other runs know what this one made. `source` is what a rename or a link brings there, or NULL.
 * A call in a shadow is not real, and has no end.
 */
void policy_temp_use_begins(Policy *policy, const Effect *effect, const Effect *source,
                            bool is_real);
void policy_temp_use_ends(Policy *policy, const Effect *effect, bool succeeded);

/* The run made this path in shared temp space under a name that it drew. */
void policy_note_generated(Policy *policy, const char *path);

/* Adds the entries that the run made or used in shared temp directories and that are still there.
 */
void policy_list_leftovers(const Policy *policy, StringList *paths);

/* Once the run is over: lets later runs have those. */
void policy_settle_leftovers(Policy *policy);

/* Adds the locks that git took only to refresh an index, and that are still there. */
void policy_list_index_locks(const Policy *policy, StringList *paths);

/*
 * Adds existing files and directories such that every write that the policy could ever allow is
 * to one of them or below it, inherited files and the indexes of other repositories aside; and as
 * few and as deep as that permits.
 */
void policy_list_writable_trees(const Policy *policy, StringList *paths);
