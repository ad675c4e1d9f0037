#include "survey/document.h"

#include "analysis/identity.h"
#include "store/field.h"

static void describe_run(json_t *outcome, const json_t *head)
{
    field_set_text(outcome, "run", field_text(head, "id"));
    field_copy(outcome, head, "exit");
    field_copy(outcome, head, "seconds");
    field_copy(outcome, head, "live");
}

json_t *describe_control(const json_t *head)
{
    json_t *const outcome = allocated(json_object());
    field_copy(outcome, head, "argv");
    describe_run(outcome, head);
    return outcome;
}

static json_t *describe_position(const SourceFile *source, size_t offset)
{
    const Position position = source_position(source, offset);
    return json_pack("{sIsI}", "line", (json_int_t)position.line, "column",
                     (json_int_t)position.column);
}

static json_t *describe_edits(const Mutation *mutation)
{
    json_t *const edits = allocated(json_array());
    for (size_t i = 0; i < mutation->edit_count; i++) {
        const Edit *const edit = &mutation->edits[i];
        json_t *const object = allocated(json_object());
        field_set_text(object, "file", edit->source->name);
        json_object_set_new(object, "location",
                            json_pack("{soso}", "start",
                                      describe_position(edit->source, edit->start), "end",
                                      describe_position(edit->source, edit->end)));
        field_set_text(object, "replacement", edit->replacement);
        json_array_append_new(edits, object);
    }
    return edits;
}

json_t *describe_mutant(const Mutant *mutant, MutantVerdict verdict, const json_t *head)
{
    const Mutation *const mutation = mutant->mutation;
    json_t *const outcome = allocated(json_object());
    field_set_text(outcome, "name", mutation->name);
    field_set_text(outcome, "file", mutation->edits[0].source->name);
    field_set_text(outcome, "verdict", mutant_verdict_name(verdict));
    field_set_text(outcome, "registry", mutation->registry);
    json_object_set_new(outcome, "index", json_integer((json_int_t)mutant->index));
    field_set_text(outcome, "expect_red", mutation->expect_red);
    json_object_set_new(outcome, "edits", describe_edits(mutation));
    describe_run(outcome, head);
    return outcome;
}

/* Each run has unique names of its own, so they are learned from the escapes themselves. */
static void add_identities(const json_t *survey, const json_t *escapes, StringList *list)
{
    AUTO_IDENTITIES Identities identities = {0};
    identities_set_run_directories(&identities, field_text(survey, "root"),
                                   field_text(survey, "home"));
    for (size_t i = 0; i < json_array_size(escapes); i++) {
        const json_t *const escape = json_array_get(escapes, i);
        identities_add_effect(&identities, escape);
        list_add_owned(list, identity_of_effect(&identities, escape));
    }
}

static void add_escapes(const json_t *survey, json_t *ours, const json_t *theirs)
{
    AUTO_LIST StringList old = {0};
    AUTO_LIST StringList new = {0};
    Map known = {0};
    add_identities(survey, ours, &old);
    add_identities(survey, theirs, &new);
    for (size_t i = 0; i < old.count; i++)
        map_put(&known, text_key(old.items[i]), &known);
    for (size_t i = 0; i < new.count; i++)
        if (!map_contains(&known, text_key(new.items[i])))
            json_array_append(ours, json_array_get(theirs, i));
    map_free(&known, NULL);
}

void add_missing_elements(json_t *ours, const json_t *theirs)
{
    for (size_t i = 0; i < json_array_size(theirs); i++) {
        size_t at = 0;
        while (at < json_array_size(ours) &&
               !json_equal(json_array_get(ours, at), json_array_get(theirs, i)))
            at++;
        if (at == json_array_size(ours))
            json_array_append(ours, json_array_get(theirs, i));
    }
}

void survey_add_control(json_t *survey, const json_t *outcome)
{
    json_t *const control = json_object_get(survey, "control");
    if (field_integer(json_object_get(control, "exit"), "code", -1) == 0)
        field_copy(control, outcome, "exit");
    add_escapes(survey, json_object_get(control, "escapes"), json_object_get(outcome, "escapes"));
    add_missing_elements(json_object_get(control, "gaps"), json_object_get(outcome, "gaps"));
    add_missing_elements(json_object_get(control, "live"), json_object_get(outcome, "live"));
    add_missing_elements(json_object_get(control, "runs"), json_object_get(outcome, "runs"));
}

static void add_control(json_t *survey, const Control *control)
{
    AUTO_JSON json_t *run = allocated(json_copy(control->outcome));
    AUTO_JSON json_t *outcome = allocated(json_copy(control->outcome));
    json_object_del(run, "escapes");
    json_object_del(run, "gaps");
    json_object_del(run, "live");
    json_object_set_new(outcome, "runs", json_pack("[O]", run));
    survey_add_control(survey, outcome);
}

static void add_sources(json_t *sources, const Mutation *mutation, Map *added)
{
    for (size_t i = 0; i < mutation->edit_count; i++) {
        const SourceFile *const source = mutation->edits[i].source;
        if (map_put(added, text_key(source->path), added))
            continue;
        json_t *const object = allocated(json_object());
        field_set_text(object, "file", source->name);
        field_set_text(object, "source", source->text);
        json_array_append_new(sources, object);
    }
}

json_t *describe_survey(const Schedule *schedule, const Selection *selection,
                        const RunSettings *settings, time_t started)
{
    json_t *const survey = survey_new();
    field_set_text(survey, "root", settings->root);
    field_set_text(survey, "home", settings->home);
    field_set_text(survey, "started", utc_text(started).text);
    json_object_set_new(survey, "planned", json_integer((json_int_t)schedule->mutant_count));
    json_object_set_new(survey, "shard_count", json_integer((json_int_t)selection->shard_count));
    json_array_append_new(json_object_get(survey, "shards"),
                          json_integer((json_int_t)selection->shard));
    for (size_t i = 0; i < schedule->control_count; i++)
        if (schedule->controls[i]->outcome)
            add_control(survey, schedule->controls[i]);
    Map added = {0};
    for (size_t i = 0; i < schedule->mutant_count; i++) {
        if (!schedule->mutants[i].outcome)
            continue;
        json_array_append(json_object_get(survey, "mutants"), schedule->mutants[i].outcome);
        add_sources(json_object_get(survey, "sources"), schedule->mutants[i].mutation, &added);
    }
    map_free(&added, NULL);
    return survey;
}

json_t *survey_new(void)
{
    return allocated(json_pack("{ss si sn sn sn sn si si s[] s{s{si} s[] s[] s[] s[]} s[] s[]}",
                               "format", SURVEY_FORMAT, "version", SURVEY_VERSION, "id", "root",
                               "home", "started", "planned", 0, "shard_count", 1, "shards",
                               "control", "exit", "code", 0, "escapes", "gaps", "live", "runs",
                               "mutants", "sources"));
}
