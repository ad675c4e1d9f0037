#include "survey/results.h"

#include "analysis/identity.h"
#include "base/text.h"
#include "store/json_emit.h"
#include "store/json_read.h"

void describe_control(const RunHead *head, SurveyResult *ret_result)
{
    const ControlRun run = {head->argv, (char *)head->id, head->exit, .seconds = head->seconds};
    record_copy(&control_schema, &(SurveyResult){.exit = head->exit, .live = head->live},
                ret_result);
    APPEND_COPY(ret_result->runs, control_run_schema, &run);
}

void describe_mutant(const Mutant *mutant, MutantVerdict verdict, const RunHead *head,
                     SurveyResult *ret_result)
{
    const Mutation *const mutation = mutant->mutation;
    const SurveyResult borrowed = {
        .name = mutation->name,
        .file = (char *)mutation->edits[0].source->name,
        .verdict = verdict,
        .registry = (char *)mutation->registry,
        .index = (int64_t)mutant->index,
        .expect_red = mutation->expect_red,
        .run = (char *)head->id,
        .exit = head->exit,
        .seconds = head->seconds,
        .live = head->live,
    };
    record_copy(&mutant_schema, &borrowed, ret_result);
    for (size_t i = 0; i < mutation->edit_count; i++) {
        const Edit *const edit = &mutation->edits[i];
        const EditRecord record = {
            .file = (char *)edit->source->name,
            .location = {source_position(edit->source, edit->start),
                         source_position(edit->source, edit->end)},
            .replacement = edit->replacement,
        };
        APPEND_COPY(ret_result->edits, edit_schema, &record);
    }
}

/* Each run has unique names of its own, so they are learned from the escapes themselves. */
static void add_escapes(Survey *survey, const SurveyResult *result)
{
    Tally known = {0};
    const SurveyResult *const both[] = {&survey->control, result};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        AUTO_RUN Run run;
        AUTO_IDENTITIES Identities identities;
        survey_open_run(survey, both[i], &run);
        identities_load(&run, IDENTITY_CURRENT, &identities);
        FOR_EACH (EffectRecord, effect, &run) {
            AUTO_FREE char *identity = identity_of_effect(&identities, effect);
            if (both[i] != result)
                tally_add(&known, text_key(identity));
            else if (tally_find(&known, text_key(identity)) == NOT_TALLIED)
                APPEND_COPY(survey->control.escapes, effect_schema, effect);
        }
    }
    tally_free(&known);
}

static bool is_among(const Schema *schema, const void *record, const void *items, size_t count)
{
    AUTO_BUFFER Buffer wanted = {0};
    emit_record(&wanted, NULL, schema, record);
    for (size_t i = 0; i < count; i++) {
        AUTO_BUFFER Buffer other = {0};
        emit_record(&other, NULL, schema, (const char *)items + i * schema->size);
        if (same_text(buffer_text(&wanted), buffer_text(&other)))
            return true;
    }
    return false;
}

void survey_add_control(Survey *survey, const SurveyResult *result)
{
    SurveyResult *const control = &survey->control;
    if (control->exit.code == 0)
        control->exit = (Exit){result->exit.code, .signal = result->exit.signal};
    add_escapes(survey, result);
    for (size_t i = 0; i < result->gaps.count; i++)
        if (!is_among(&gap_schema, &result->gaps.items[i], control->gaps.items,
                      control->gaps.count))
            APPEND_COPY(control->gaps, gap_schema, &result->gaps.items[i]);
    for (size_t i = 0; i < result->runs.count; i++)
        if (!is_among(&control_run_schema, &result->runs.items[i], control->runs.items,
                      control->runs.count))
            APPEND_COPY(control->runs, control_run_schema, &result->runs.items[i]);
    for (size_t i = 0; i < result->live.count; i++)
        if (!list_contains(&control->live, result->live.items[i]))
            list_add(&control->live, result->live.items[i]);
    join_unknown_members(&control->unknown, result->unknown);
}

static void add_sources(Survey *survey, const Mutation *mutation, Map *added)
{
    for (size_t i = 0; i < mutation->edit_count; i++) {
        const SourceFile *const source = mutation->edits[i].source;
        if (!map_put(added, text_key(source->path), added))
            APPEND(survey->sources.items, survey->sources.count,
                   (SourceRecord){copy_text(source->name), .source = copy_text(source->text)});
    }
}

void describe_survey(const Schedule *schedule, const Selection *selection,
                     const RunSettings *settings, time_t started, Survey *ret_survey)
{
    survey_init(ret_survey);
    ret_survey->root = copy_text(settings->root);
    ret_survey->home = copy_text(settings->home);
    ret_survey->started = utc_text(started);
    ret_survey->planned = (int64_t)schedule->mutant_count;
    ret_survey->shard_count = (int64_t)selection->shard_count;
    APPEND(ret_survey->shards.items, ret_survey->shards.count, (int64_t)selection->shard);
    for (size_t i = 0; i < schedule->control_count; i++)
        if (schedule->controls[i]->has_result)
            survey_add_control(ret_survey, &schedule->controls[i]->result);
    Map added = {0};
    for (const Mutant *mutant = schedule->mutants;
         mutant < schedule->mutants + schedule->mutant_count; mutant++) {
        if (!mutant->has_result)
            continue;
        APPEND_COPY(ret_survey->mutants, mutant_schema, &mutant->result);
        add_sources(ret_survey, mutant->mutation, &added);
    }
    map_free(&added, NULL);
}
