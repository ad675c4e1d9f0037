/* Putting a policy together. judge.c applies it. */
#include "policy/policy.h"

#include "base/pathname.h"
#include "base/text.h"
#include "policy/state.h"

static const char *const rule_names[] = {
    [RULE_ALLOW] = "allow",
    [RULE_DENY] = "deny",
    [RULE_HIDE] = "hide",
    [RULE_LIVE] = "live",
    [RULE_ALLOW_READ] = "allow-read",
};

/* What the C library and the kernel talk to on any program's behalf. */
static const char *const system_sockets[] = {
    /* Users and groups */
    "unix:/run/nscd/socket",
    "unix:/var/run/nscd/socket",
    "unix:/run/systemd/userdb/*",
    "unix:/var/lib/sss/pipes/nss",
    "unix:/run/nslcd/socket",
    "unix:/run/samba/winbindd/pipe",
    /* The log */
    "unix:/dev/log",
    "unix:/run/systemd/journal/dev-log",
    "unix:/run/systemd/journal/socket",
    "system:coredump",
};

Policy *policy_new(const PolicyInputs *inputs)
{
    Policy *const policy = NEW(Policy);
    policy->view = host_view();
    policy->root = copy_text(inputs->root);
    policy->home = copy_text(inputs->home);
    policy->store = copy_optional(inputs->store);
    policy->working_directory = copy_text(inputs->working_directory);
    list_add_all(&policy->environment, inputs->environment);
    policy->preset_at = inputs->preset_at;
    policy->presets = presets_new(inputs);
    temp_init(&policy->temp, inputs);
    policy->places = NEW(UserPlaces);
    git_indexes_init(&policy->git, inputs, presets_named_places(policy->presets));
    for (size_t i = 0; i < COUNT_OF(system_sockets); i++) {
        Error error;
        if (target_rules_add(&policy->system_sockets, system_sockets[i], (Anchor){"/", "/"},
                             (RuleHead){RULE_ALLOW, "a standard service", NULL}, &error) < 0)
            fatal(error.message);
    }
    return policy;
}

void policy_free(Policy *policy)
{
    if (!policy)
        return;
    free(policy->root);
    free(policy->home);
    free(policy->store);
    free(policy->working_directory);
    list_free(&policy->environment);
    list_free(&policy->descriptions);
    sections_free(&policy->sections);
    path_rules_free(&policy->paths);
    path_rules_free(&policy->readable);
    user_places_free(policy->places);
    free(policy->places);
    target_rules_free(&policy->allowed_targets);
    target_rules_free(&policy->denied_targets);
    target_rules_free(&policy->denied_programs);
    target_rules_free(&policy->system_sockets);
    target_rules_free(&policy->live_targets);
    list_free(&policy->sentinels);
    presets_free(policy->presets);
    temp_free(&policy->temp);
    git_indexes_free(&policy->git);
    made_names_free(&policy->directories);
    free(policy->inherited_files);
    free(policy);
}

static int add_rule(Policy *policy, const char *pattern, Anchor anchor, RuleHead head, Error *error)
{
    const RuleKind kind = head.kind;
    const TargetKind target = target_kind_of(pattern);
    if (kind == RULE_ALLOW_READ && target != TARGET_FILE)
        return FAIL(error, STAGE_POLICY, "only paths are read; use allow for '%s'", pattern);
    if (target == TARGET_PROGRAM && kind != RULE_DENY)
        return FAIL(error, STAGE_POLICY, "'%s' can only be denied; every other program may run",
                    pattern);
    if (target == TARGET_PROGRAM)
        return target_rules_add(&policy->denied_programs, pattern, anchor, head, error);
    if (kind == RULE_LIVE && target != TARGET_SOCKET && target != TARGET_PROCESS)
        return FAIL(error, STAGE_POLICY,
                    "'%s' is no socket or process, such as tcp:localhost:5432, unix:/run/app.sock "
                    "or pid:812; use --keep to bring a file out",
                    pattern);
    if (kind == RULE_LIVE)
        return target_rules_add(&policy->live_targets, pattern, anchor, head, error);
    if (target == TARGET_FILE) {
        if (target_check_is_path(pattern, error) < 0)
            return -1;
        if (kind != RULE_ALLOW_READ)
            return path_rules_add(&policy->paths, pattern, anchor, head, error);
        head.kind = RULE_ALLOW;
        return path_rules_add(&policy->readable, pattern, anchor, head, error);
    }
    if (kind == RULE_HIDE)
        return FAIL(error, STAGE_POLICY, "only paths can be hidden; use deny for '%s'", pattern);
    return target_rules_add(kind == RULE_ALLOW ? &policy->allowed_targets : &policy->denied_targets,
                            pattern, anchor, head, error);
}

int policy_add_rule(Policy *policy, RuleKind kind, const char *pattern, const char *anchor,
                    const char *origin, const char *tests, Error *error)
{
    AUTO_FREE char *flag = format_text("--%s", rule_names[kind]);
    char *description = origin ? format_text("%s %s (%s)", rule_names[kind], pattern, origin)
                               : format_text("%s %s", flag, pattern);
    if (tests)
        replace_text(&description, format_text("%s in [test %s]%s", description, tests,
                                               kind == RULE_DENY || kind == RULE_HIDE
                                                   ? ", and where no test is known"
                                                   : ""));
    list_add_owned(&policy->descriptions, description);
    const RuleHead head = {kind, description,
                           tests ? sections_add(&policy->sections, tests, origin) : NULL};
    if (add_rule(policy, pattern, (Anchor){anchor, policy->home}, head, error) == 0)
        return 0;
    error_locate(error, STAGE_POLICY, origin ? origin : flag);
    return -1;
}

int policy_force_preset(Policy *policy, const char *name, Error *error)
{
    return presets_force(policy->presets, name, error);
}

void policy_drop_automatic_presets(Policy *policy)
{
    presets_drop_automatic(policy->presets);
}

void policy_make_temp_strict(Policy *policy)
{
    temp_make_strict(&policy->temp);
}

void policy_set_view(Policy *policy, const View *view)
{
    policy->view = view;
}

void policy_add_private_directory(Policy *policy, const char *path)
{
    list_add_owned(&policy->temp.private_directories, path_canonical("/", path, true));
}

void policy_add_sentinel(Policy *policy, const char *path)
{
    list_add(&policy->sentinels, path);
}

void policy_list_live_sockets(const Policy *policy, StringList *paths)
{
    target_rules_list_sockets(&policy->live_targets, paths);
    target_rules_list_sockets(&policy->system_sockets, paths);
}

void policy_add_inherited_file(Policy *policy, const struct stat *info)
{
    APPEND(policy->inherited_files, policy->inherited_count,
           (FileIdentity){info->st_dev, info->st_ino});
}

bool policy_has_strict_temp(const Policy *policy)
{
    return policy->temp.is_strict;
}

bool policy_hides_anything(const Policy *policy)
{
    return policy->paths.hides;
}

bool policy_denies_programs(const Policy *policy)
{
    return map_count(&policy->denied_programs.literals) +
               map_count(&policy->denied_programs.globs) >
           0;
}

bool policy_has_sections(const Policy *policy)
{
    return map_count(&policy->sections.by_text) > 0;
}

void policy_list_sections(const Policy *policy, StringList *globs)
{
    for (const MapEntry *entry = map_first(&policy->sections.by_text); entry;
         entry = map_next(entry))
        list_add(globs, map_key_text(entry));
}

void policy_describe_unmatched_sections(const Policy *policy, bool wants_all, StringList *notes)
{
    for (const MapEntry *entry = map_first(&policy->sections.by_text); entry;
         entry = map_next(entry)) {
        const TestSection *const section = map_value(entry);
        if (!section->has_matched && (wants_all || section->was_missed))
            list_add_owned(
                notes,
                format_text(
                    "[test %s], above %s, matched no test that had an effect%s",
                    map_key_text(entry), section->origin,
                    section->was_missed
                        ? ", but would have allowed an escape; it must match a test's whole name"
                        : ""));
    }
}

bool policy_is_runners_report(Policy *policy, const char *path)
{
    return presets_is_report(policy->presets, policy->view, path);
}

void policy_effect_begins(Policy *policy, const Effect *effect)
{
    temp_effect_begins(&policy->temp, effect);
    made_names_effect_begins(&policy->directories, effect);
    git_effect_begins(&policy->git, effect);
}

void policy_effect_ends(Policy *policy, const Effect *effect, bool succeeded)
{
    made_names_effect_ends(&policy->temp.made, effect, succeeded);
    made_names_effect_ends(&policy->directories, effect, succeeded);
    git_effect_ends(&policy->git, effect, succeeded);
}

void policy_temp_use_begins(Policy *policy, const Effect *effect, const Effect *source,
                            bool is_real)
{
    temp_use_begins(&policy->temp, effect, source, is_real);
}

void policy_temp_use_ends(Policy *policy, const Effect *effect, bool succeeded)
{
    temp_use_ends(&policy->temp, effect, succeeded);
}

void policy_note_generated(Policy *policy, const char *path)
{
    map_put(&policy->temp.generated, text_key(path), NULL);
}

void policy_list_leftovers(const Policy *policy, StringList *paths)
{
    AUTO_LIST StringList used = {0};
    made_names_list(&policy->temp.made, policy->view, paths);
    if (policy->temp.left)
        left_files_list(policy->temp.left, policy->view, &used);
    for (size_t i = 0; i < used.count; i++)
        if (!made_names_holds(&policy->temp.made, used.items[i]) &&
            temp_was_left(&policy->temp, used.items[i]))
            list_add(paths, used.items[i]);
}

void policy_settle_leftovers(Policy *policy)
{
    if (policy->temp.left)
        left_files_settle(policy->temp.left);
}

void policy_list_index_locks(const Policy *policy, StringList *paths)
{
    made_names_list(&policy->git.locks, policy->view, paths);
}

static bool has_ancestor_in(const Map *trees, const char *path)
{
    AUTO_FREE char *ancestor = copy_text(path);
    while (path_climb(ancestor))
        if (map_contains(trees, text_key(ancestor)))
            return true;
    return false;
}

void policy_list_writable_trees(const Policy *policy, StringList *paths)
{
    AUTO_LIST StringList containers = {0};
    temp_list_containers(&policy->temp, &containers);
    path_rules_list_containers(&policy->paths, &containers);
    target_rules_list_containers(&policy->allowed_targets, &containers);
    presets_list_containers(policy->presets, &policy->environment, &containers);
    git_list_containers(&policy->git, &containers);
    list_sort(&containers);

    Map trees = {0};
    for (size_t i = 0; i < containers.count; i++) {
        if (i > 0 && strcmp(containers.items[i - 1], containers.items[i]) == 0)
            continue;
        AUTO_FREE char *tree = path_nearest_existing(containers.items[i]);
        map_put(&trees, text_key(tree), NULL);
    }
    for (const MapEntry *entry = map_first(&trees); entry; entry = map_next(entry))
        if (!has_ancestor_in(&trees, map_key_text(entry)))
            list_add(paths, map_key_text(entry));
    map_free(&trees, NULL);
}
