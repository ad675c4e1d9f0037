#include "policy/reads.h"

#include "base/pathname.h"
#include "policy/state.h"

Area policy_area_of(const Policy *policy, const char *path)
{
    if (temp_is_private(&policy->temp, path))
        return AREA_OTHER;
    const Area area = user_places_find(policy_user_places(policy), path);
    if (area == AREA_OTHER || area == AREA_COMMON)
        return area;
    const bool is_own = temp_is_own_entry(&policy->temp, policy->view, path, false);
    return is_own || presets_is_cache(policy->presets, path, false) ? AREA_OTHER : area;
}

UserPlaces *policy_user_places(const Policy *policy)
{
    const PolicyInputs inputs = {.root = policy->root,
                                 .home = policy->home,
                                 .working_directory = policy->working_directory,
                                 .environment = &policy->environment,
                                 .preset_at = policy->preset_at};
    if (!policy->places->root)
        user_places_init(policy->places, &inputs, &policy->temp.shared_directories);
    return policy->places;
}

bool policy_allows_read(Policy *policy, const char *path, Access access, const char *test)
{
    sections_select(&policy->sections, test);
    const PathFinding rules = path_rules_find(&policy->readable, path);
    return rules.allowance || (access == ACCESS_PROBE && rules.way_to);
}

bool policy_expects_read(const Policy *policy, const Effect *effect)
{
    const char *const path = effect->place.path;
    const bool is_probe = effect->access == ACCESS_PROBE;
    const Effect write = {.op = OP_WRITE, .place = effect->place};
    return user_places_expect(policy_user_places(policy), path) ||
           presets_is_cache(policy->presets, path, is_probe) ||
           (is_probe && (path_below(policy->root, path) || policy_is_inherited(policy, &write)));
}

bool policy_may_hide(Policy *policy, const char *path)
{
    if (!policy->paths.hides)
        return false;
    sections_select(&policy->sections, NULL);
    const PathFinding rules = path_rules_find(&policy->paths, path);
    return rules.concealment || rules.may_refuse_below;
}

static bool is_in_runners_temp(const Policy *policy, const char *path)
{
    const StringList *const directories = &policy->temp.private_directories;
    const StringList *const globs = &policy_user_places(policy)->runners_temp;
    for (size_t i = 0; i < directories->count; i++) {
        const char *const rest = path_below(path, directories->items[i]);
        AUTO_FREE char *name = rest ? copy_prefix(rest, strcspn(rest, "/")) : NULL;
        for (size_t j = 0; name && j < globs->count; j++)
            if (glob_name_matches(globs->items[j], name))
                return true;
    }
    return false;
}

bool policy_is_runners_file(Policy *policy, const char *path, const Actor *actor)
{
    const PresetQuery query = {
        .view = policy->view, .path = path, .actor = actor, .made = &policy->directories};
    return is_in_runners_temp(policy, path) ||
           presets_find_dispensable(policy->presets, path, actor) ||
           presets_find(policy->presets, &query).allowance;
}
