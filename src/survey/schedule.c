#include "survey/schedule.h"

#include "analysis/command_tree.h"
#include "analysis/identity.h"
#include "analysis/name_form.h"
#include "base/pathname.h"
#include "base/text.h"
#include "store/redact.h"

#include <fnmatch.h>
#include <glob.h>

/* A name such as "a[0] is skipped" is also found as it is written. */
static bool matches(const char *glob, const char *name, const StringList *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (fnmatch(glob, files->items[i], 0) == 0)
            return true;
    return same_text(glob, name) || fnmatch(glob, name, 0) == 0;
}

static bool matches_any(const StringList *globs, const char *name, const StringList *files)
{
    for (size_t i = 0; i < globs->count; i++)
        if (matches(globs->items[i], name, files))
            return true;
    return globs->count == 0;
}

static StringList files_of(const Mutation *mutation)
{
    StringList files = {0};
    for (size_t i = 0; i < mutation->edit_count; i++)
        list_add(&files, mutation->edits[i].source->name);
    return files;
}

static bool is_chosen(const Selection *selection, const Mutation *mutation)
{
    AUTO_LIST StringList files = files_of(mutation);
    if (!matches_any(&selection->only, mutation->name, &files))
        return false;
    for (size_t i = 0; selection->changed && i < mutation->edit_count; i++) {
        const Edit *const edit = &mutation->edits[i];
        const size_t last = edit->end > edit->start ? edit->end - 1 : edit->end;
        if (lines_have_changed(selection->changed, edit->source->name,
                               source_position(edit->source, edit->start).line,
                               source_position(edit->source, last).line))
            return true;
    }
    return !selection->changed;
}

/* It has no line. If its file has changed, that may be why. */
static bool is_faulty_entry_chosen(const Selection *selection, const FaultyEntry *entry)
{
    if (!matches_any(&selection->only, entry->name, &entry->files))
        return false;
    for (size_t i = 0; selection->changed && i < entry->files.count; i++)
        if (lines_have_changed(selection->changed, entry->files.items[i], 0, INT64_MAX))
            return true;
    return !selection->changed || entry->files.count == 0;
}

void list_chosen_faults(const Catalog *catalog, const Selection *selection, StringList *faults)
{
    const FaultyEntry *entry = catalog->faulty.items;
    const FaultyEntry *const end = entry + catalog->faulty.count;
    for (size_t i = 0; i < catalog->faults.count; i++) {
        while (entry < end && entry->end_of_faults <= i)
            entry++;
        if (entry == end || i < entry->first_fault || is_faulty_entry_chosen(selection, entry))
            list_add(faults, catalog->faults.items[i]);
    }
}

static int check_glob(const char *glob, const Catalog *catalog, Error *error)
{
    for (size_t i = 0; i < catalog->count; i++) {
        AUTO_LIST StringList files = files_of(&catalog->mutations[i]);
        if (matches(glob, catalog->mutations[i].name, &files))
            return 0;
    }
    return FAIL(error, STAGE_USAGE, "--only '%s' matches the name or the file of no mutation",
                glob);
}

static Control *control_for(Schedule *schedule, Map *by_commands, const Mutation *mutation)
{
    AUTO_BUFFER Buffer key = {0};
    append_shell_words(&key, &mutation->build);
    buffer_append_byte(&key, '\n');
    append_shell_words(&key, &mutation->command);
    buffer_printf(&key, "\n%s", mutation->progress_pattern ? mutation->progress_pattern : "");
    Control *control = map_get(by_commands, text_key(key.data));
    if (control)
        return control;
    control = NEW(Control);
    control->first = mutation;
    map_put(by_commands, text_key(key.data), control);
    APPEND(schedule->controls, schedule->control_count, control);
    return control;
}

Mutant *schedule_add(Schedule *schedule, Control *control, const Mutation *mutation, size_t index)
{
    for (size_t i = 0; i < mutation->edit_count; i++) {
        const SourceFile *const source = mutation->edits[i].source;
        map_put(&control->touched, text_key(source->path), (void *)source);
    }
    if (mutation->expect_red && !list_contains(&control->output.wanted, mutation->expect_red))
        list_add(&control->output.wanted, mutation->expect_red);
    Mutant *const mutant = NEW(Mutant);
    *mutant = (Mutant){.mutation = mutation, .index = index, .control = control};
    APPEND(schedule->mutants, schedule->mutant_count, mutant);
    return mutant;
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
        if (is_chosen(selection, mutation) &&
            dealt++ % selection->shard_count == selection->shard - 1)
            schedule_add(schedule, control_for(schedule, &by_commands, mutation), mutation, i);
    }
    map_free(&by_commands, NULL);
    return 0;
}

static void add_gaps_and_causes(Run *run, SurveyResult *result)
{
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

/* These two free the identity. */
static void learn(Tally *known, char *identity)
{
    tally_add(known, text_key(identity));
    free(identity);
}

static bool is_new(const Tally *known, const Tally *also_known, char *identity)
{
    AUTO_FREE char *key = identity;
    return tally_find(known, text_key(key)) == NOT_TALLIED &&
           tally_find(also_known, text_key(key)) == NOT_TALLIED;
}

static void forget_run(Control *control)
{
    tally_free(&control->identities.escapes);
    tally_free(&control->identities.commands);
    tally_free(&control->identities.changes);
    list_free(&control->read_files);
}

static void add_recorded_path(StringList *paths, const char *recorded)
{
    if (!strstr(recorded, REDACTED)) {
        list_add(paths, recorded);
        return;
    }
    AUTO_BUFFER Buffer pattern = {0};
    for (const char *at; (at = strstr(recorded, REDACTED)); recorded = at + strlen(REDACTED)) {
        append_glob_literal(&pattern, recorded, (size_t)(at - recorded));
        buffer_append_byte(&pattern, '*');
    }
    append_glob_literal(&pattern, recorded, strlen(recorded));
    glob_t found = {0};
    glob(buffer_text(&pattern), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        list_add(paths, found.gl_pathv[i]);
    globfree(&found);
}

void list_read_files(Run *run, StringList *paths)
{
    FOR_EACH (EffectRecord, effect, run)
        if (effect->op == OP_READ && !effect->is_escape && effect->target[0] == '/')
            add_recorded_path(paths, effect->target);
}

void control_learn(Control *control, Run *run)
{
    ControlIdentities *const known = &control->identities;
    AUTO_IDENTITIES Identities identities;
    forget_run(control);
    identities_load(run, IDENTITY_CURRENT, &identities);
    FOR_EACH (EffectRecord, effect, run) {
        if (effect->is_escape) {
            learn(&known->escapes, identity_of_effect(&identities, effect));
            APPEND_COPY(control->result.escapes, effect_schema, effect);
        }
    }
    list_read_files(run, &control->read_files);
    FOR_EACH (CommandRecord, command, run) {
        learn(&known->commands, identity_of_command(&identities, command));
        if (command->exe && path_below(command->exe, run->head.root))
            add_recorded_path(&control->read_files, command->exe);
    }
    FOR_EACH (ChangeRecord, change, run)
        learn(&known->changes, identity_of_change(&identities, change));
    list_sort(&control->read_files);
    add_gaps_and_causes(run, &control->result);
}

void controls_compare(const Control *control, const Control *other, Run *run, SurveyResult *result)
{
    const ControlIdentities *const known = &control->identities;
    const ControlIdentities *const more = other ? &other->identities : known;
    AUTO_IDENTITIES Identities identities;
    identities_load(run, IDENTITY_CURRENT, &identities);
    FOR_EACH_ESCAPE (effect, run)
        if (is_new(&known->escapes, &more->escapes, identity_of_effect(&identities, effect)))
            APPEND_COPY(result->escapes, effect_schema, effect);
    FOR_EACH (CommandRecord, command, run)
        if (is_new(&known->commands, &more->commands, identity_of_command(&identities, command)))
            APPEND_COPY(result->commands, command_schema, command);
    FOR_EACH (ChangeRecord, change, run)
        if (is_new(&known->changes, &more->changes, identity_of_change(&identities, change)))
            APPEND_COPY(result->changes, change_schema, change);
    add_gaps_and_causes(run, result);
}

void control_free(Control *control)
{
    map_free(&control->touched, NULL);
    output_free(&control->output);
    forget_run(control);
    record_free(&control_schema, &control->result);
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
        control_free(schedule->controls[i]);
        free(schedule->controls[i]);
    }
    for (size_t i = 0; i < schedule->mutant_count; i++) {
        record_free(&mutant_schema, &schedule->mutants[i]->result);
        free(schedule->mutants[i]);
    }
    free(schedule->controls);
    free(schedule->mutants);
}
