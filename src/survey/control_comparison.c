#include "survey/control_comparison.h"

#include "analysis/command_tree.h"
#include "analysis/identity.h"
#include "base/text.h"
#include "store/json_read.h"

/* Frees the identity. What a control teaches is not new. */
static bool is_new(Tally *known, char *identity, bool is_control)
{
    AUTO_FREE char *key = identity;
    if (is_control)
        tally_add(known, text_key(key));
    return !is_control && tally_find(known, text_key(key)) == NOT_TALLIED;
}

static void compare(ControlIdentities *known, Run *run, bool is_control, SurveyResult *result)
{
    AUTO_IDENTITIES Identities identities;
    identities_load(run, IDENTITY_CURRENT, &identities);
    AUTO_CURSOR Cursor cursor = {.run = run, .section = SECTION_EFFECTS};
    for (const EffectRecord *effect; (effect = next_escape(&cursor, &identities));)
        if (is_new(&known->escapes, identity_of_effect(&identities, effect), is_control) ||
            is_control)
            APPEND_COPY(result->escapes, effect_schema, effect);
    FOR_EACH (CommandRecord, command, run)
        if (is_new(&known->commands, identity_of_command(&identities, command), is_control))
            APPEND_COPY(result->commands, command_schema, command);
    FOR_EACH (ChangeRecord, change, run)
        if (is_new(&known->changes, identity_of_change(&identities, change), is_control))
            APPEND_COPY(result->changes, change_schema, change);
    FOR_EACH (GapRecord, gap, run)
        APPEND_COPY(result->gaps, gap_schema, gap);

    /* The command behind an escape need not be among the new ones, so the escape describes it. */
    CommandTree tree = {0};
    if (result->escapes.count > 0)
        command_tree_load(&tree, run);
    for (size_t i = 0; i < result->escapes.count; i++) {
        Buffer text = {0};
        if (command_tree_describe(&tree, result->escapes.items[i].command, &text))
            result->escapes.items[i].by = buffer_take(&text);
    }
    command_tree_free(&tree);
}

void control_identities_learn(ControlIdentities *known, Run *control, SurveyResult *result)
{
    compare(known, control, true, result);
}

void control_identities_compare(ControlIdentities *known, Run *mutant, SurveyResult *result)
{
    compare(known, mutant, false, result);
}

void control_identities_free(ControlIdentities *known)
{
    tally_free(&known->escapes);
    tally_free(&known->commands);
    tally_free(&known->changes);
}

/* A socket with a path lies in its run's own shadow, where no other run can meet it. */
static bool is_shared_socket(const char *target)
{
    static const char *const prefixes[] = {
        "tcp:127.", "udp:127.", "tcp:[::", "udp:[::", "tcp:0.0.0.0:", "udp:0.0.0.0:", "unix:@"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (after_prefix(target, prefixes[i]))
            return true;
    return false;
}

bool met_another_run(Run *run, const SurveyResult *result)
{
    for (size_t i = 0; i < result->escapes.count; i++)
        if (is_shared_socket(result->escapes.items[i].target))
            return true;
    FOR_EACH (EffectRecord, effect, run)
        if (same_optional(effect->error, "EADDRINUSE"))
            return true;
    return false;
}
