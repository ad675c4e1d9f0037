#include "survey/schedule.h"

#include "analysis/command_tree.h"
#include "analysis/identity.h"
#include "base/text.h"

#include <fnmatch.h>

/* A name such as "a[0] is skipped" is also found as it is written. */
static bool matches(const char *glob, const Mutation *mutation)
{
    for (size_t i = 0; i < mutation->edit_count; i++)
        if (fnmatch(glob, mutation->edits[i].source->name, 0) == 0)
            return true;
    return same_text(glob, mutation->name) || fnmatch(glob, mutation->name, 0) == 0;
}

static bool is_wanted(const StringList *globs, const Mutation *mutation)
{
    for (size_t i = 0; i < globs->count; i++)
        if (matches(globs->items[i], mutation))
            return true;
    return globs->count == 0;
}

static int check_glob(const char *glob, const Catalog *catalog, Error *error)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (matches(glob, &catalog->mutations[i]))
            return 0;
    return FAIL(error, STAGE_USAGE, "--only '%s' matches the name or the file of no mutation",
                glob);
}

static Control *control_for(Schedule *schedule, Map *by_commands, const Mutation *mutation)
{
    AUTO_BUFFER Buffer key = {0};
    append_shell_words(&key, &mutation->build);
    buffer_append_byte(&key, '\n');
    append_shell_words(&key, &mutation->command);
    Control *control = map_get(by_commands, text_key(key.data));
    if (control)
        return control;
    control = NEW(Control);
    control->first = mutation;
    map_put(by_commands, text_key(key.data), control);
    APPEND(schedule->controls, schedule->control_count, control);
    return control;
}

static void add_mutant(Schedule *schedule, Control *control, const Mutation *mutation, size_t index)
{
    for (size_t i = 0; i < mutation->edit_count; i++) {
        const SourceFile *const source = mutation->edits[i].source;
        map_put(&control->touched, text_key(source->path), (void *)source);
    }
    if (mutation->expect_red && !list_contains(&control->capture.wanted, mutation->expect_red))
        list_add(&control->capture.wanted, mutation->expect_red);
    APPEND(schedule->mutants, schedule->mutant_count,
           (Mutant){.mutation = mutation, .index = index, .control = control});
}

int schedule_make(Schedule *schedule, const Catalog *catalog, const Selection *selection,
                  Error *error)
{
    for (size_t i = 0; i < selection->only.count; i++)
        if (check_glob(selection->only.items[i], catalog, error) < 0)
            return -1;
    Map by_commands = {0};
    size_t dealt = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        const Mutation *const mutation = &catalog->mutations[i];
        if (is_wanted(&selection->only, mutation) &&
            dealt++ % selection->shard_count == selection->shard - 1)
            add_mutant(schedule, control_for(schedule, &by_commands, mutation), mutation, i);
    }
    map_free(&by_commands, NULL);
    return 0;
}

/* Frees the identity. What a control teaches is not new. */
static bool is_new(Tally *known, char *identity, bool is_control)
{
    AUTO_FREE char *key = identity;
    if (is_control)
        tally_add(known, text_key(key));
    return !is_control && tally_find(known, text_key(key)) == NOT_TALLIED;
}

void control_identities_compare(ControlIdentities *known, Run *run, bool is_control,
                                SurveyResult *result)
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

void schedule_free(Schedule *schedule)
{
    for (size_t i = 0; i < schedule->control_count; i++) {
        Control *const control = schedule->controls[i];
        map_free(&control->touched, NULL);
        capture_free(&control->capture);
        control_identities_free(&control->identities);
        record_free(&control_schema, &control->result);
        free(control);
    }
    for (size_t i = 0; i < schedule->mutant_count; i++)
        record_free(&mutant_schema, &schedule->mutants[i].result);
    free(schedule->controls);
    free(schedule->mutants);
}
