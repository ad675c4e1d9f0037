#include "survey/results.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "store/json_emit.h"
#include "store/json_read.h"
#include "store/survey_file.h"

#include <sys/param.h>

void describe_control(const RunHead *head, SurveyResult *ret_result)
{
    const ControlRun run = {head->argv, (char *)head->id, head->exit, .seconds = head->seconds};
    record_copy(&control_schema, &(SurveyResult){.exit = head->exit, .live = head->live},
                ret_result);
    APPEND_COPY(ret_result->runs, control_run_schema, &run);
}

void describe_mutant(const Mutant *mutant, SurveyResult *ret_result)
{
    const Mutation *const mutation = mutant->mutation;
    const SurveyResult borrowed = {
        .name = mutation->name,
        .file = (char *)mutation->edits[0].source->name,
        .verdict = MUTANT_VERDICT_COUNT,
        .registry = (char *)mutation->registry,
        .index = (int64_t)mutant->index,
        .expect_red = mutation->expect_red,
        .exit.code = NOT_KNOWN,
    };
    record_copy(&mutant_schema, &borrowed, ret_result);
    for (size_t i = 0; i < mutation->edit_count; i++) {
        const Edit *const edit = &mutation->edits[i];
        AUTO_FREE char *original =
            copy_prefix(edit->source->text + edit->start, edit->end - edit->start);
        const EditRecord record = {
            .file = (char *)edit->source->name,
            .location = {source_position(edit->source, edit->start),
                         .end = source_position(edit->source, edit->end)},
            .original = original,
            .replacement = edit->replacement,
        };
        APPEND_COPY(ret_result->edits, edit_schema, &record);
    }
}

/* Each run has unique names of its own, so they are learned from the escapes themselves. */
static void add_escapes(const Survey *place, SurveyResult *to, const SurveyResult *from)
{
    Tally known = {0};
    const SurveyResult *const both[] = {to, from};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        AUTO_RUN Run run;
        AUTO_IDENTITIES Identities identities;
        survey_open_run(place, both[i], &run);
        identities_load(&run, IDENTITY_CURRENT, &identities);
        FOR_EACH (EffectRecord, effect, &run) {
            AUTO_FREE char *identity = identity_of_effect(&identities, effect);
            if (both[i] != from)
                tally_add(&known, text_key(identity));
            else if (tally_find(&known, text_key(identity)) == NOT_TALLIED)
                APPEND_COPY(to->escapes, effect_schema, effect);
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

/* An escape or a gap that is there already is left out. */
static void add_findings(const Survey *place, SurveyResult *to, const SurveyResult *from)
{
    add_escapes(place, to, from);
    for (size_t i = 0; i < from->gaps.count; i++)
        if (!is_among(&gap_schema, &from->gaps.items[i], to->gaps.items, to->gaps.count))
            APPEND_COPY(to->gaps, gap_schema, &from->gaps.items[i]);
    for (size_t i = 0; i < from->live.count; i++)
        if (!list_contains(&to->live, from->live.items[i]))
            list_add(&to->live, from->live.items[i]);
}

/* `run`, with its commands and changes, is the first that had an escape, or else the first. */
void result_add_run(SurveyResult *result, const RunHead *head, const SurveyResult *part)
{
    const Survey place = {
        .identity = IDENTITY_CURRENT, .root = (char *)head->root, .home = (char *)head->home};
    const bool is_first = result->exit.code == NOT_KNOWN && result->exit.signal == 0;
    const bool leads = is_first || (result->escapes.count == 0 && part->escapes.count > 0);
    const char *const other = leads ? result->run : head->id;
    SurveyResult found = *part;
    found.live = head->live;
    add_findings(&place, result, &found);
    result->seconds += head->seconds;
    if (other)
        list_add(&result->other_runs, other);
    if (is_first || !exit_is_failure(result->exit))
        result->exit = (Exit){head->exit.code, .signal = head->exit.signal};
    if (!leads)
        return;
    replace_text(&result->run, copy_optional(head->id));
    FREE_ARRAY(result->commands, command_schema);
    FREE_ARRAY(result->changes, change_schema);
    for (size_t i = 0; i < part->commands.count; i++)
        APPEND_COPY(result->commands, command_schema, &part->commands.items[i]);
    for (size_t i = 0; i < part->changes.count; i++)
        APPEND_COPY(result->changes, change_schema, &part->changes.items[i]);
}

void result_add_verdict(SurveyResult *result, MutantVerdict verdict, char *reason)
{
    static const int weights[MUTANT_VERDICT_COUNT + 1] = {
        [MUTANT_NOT_COVERED] = 1,   [MUTANT_UNVIABLE] = 2,  [MUTANT_SURVIVED] = 3,
        [MUTANT_INCONCLUSIVE] = 4,  [MUTANT_WRONG_RED] = 5, [MUTANT_TIMEOUT] = 6,
        [MUTANT_OUT_OF_MEMORY] = 7, [MUTANT_KILLED] = 8};
    if (weights[verdict] <= weights[result->verdict]) {
        free(reason);
        return;
    }
    result->verdict = verdict;
    replace_text(&result->reason, reason);
}

void result_add_gap(SurveyResult *result, GapKind kind, const char *detail)
{
    const GapRecord gap = {kind, .detail = detail};
    if (!is_among(&gap_schema, &gap, result->gaps.items, result->gaps.count))
        APPEND_COPY(result->gaps, gap_schema, &gap);
}

static void add_control(Survey *survey, const SurveyResult *result)
{
    SurveyResult *const control = &survey->control;
    if (control->exit.code == 0)
        control->exit = (Exit){result->exit.code, result->exit.signal, control->exit.unknown};
    join_unknown_members(&control->exit.unknown, result->exit.unknown);
    add_findings(survey, control, result);
    for (size_t i = 0; i < result->runs.count; i++)
        if (!is_among(&control_run_schema, &result->runs.items[i], control->runs.items,
                      control->runs.count))
            APPEND_COPY(control->runs, control_run_schema, &result->runs.items[i]);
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
            add_control(ret_survey, &schedule->controls[i]->result);
    Map added = {0};
    for (size_t i = 0; i < schedule->mutant_count; i++) {
        const Mutant *const mutant = schedule->mutants[i];
        if (!mutant->has_result)
            continue;
        APPEND_COPY(ret_survey->mutants, mutant_schema, &mutant->result);
        add_sources(ret_survey, mutant->mutation, &added);
    }
    map_free(&added, NULL);
    if (settings->baseline)
        baseline_mark_survivors(settings->baseline, ret_survey);
}

static void move_path(const char **path, const Survey *from, const Survey *to)
{
    const char *const directories[][2] = {{from->root, to->root}, {from->home, to->home}};
    const char *shortest = NULL;
    char *moved = NULL;
    for (size_t i = 0; *path && **path == '/' && i < COUNT_OF(directories); i++) {
        const char *const theirs = directories[i][0];
        const char *const ours = directories[i][1];
        const char *const rest =
            theirs && ours && theirs[0] == '/' && theirs[1] ? path_below(*path, theirs) : NULL;
        if (!rest || (shortest && rest <= shortest))
            continue;
        shortest = rest;
        replace_text(&moved, format_text("%s%s%s", ours, *rest ? "/" : "", rest));
    }
    if (moved)
        replace_text((char **)path, moved);
}

/* Shards run on machines whose checkouts and homes lie elsewhere. The first one's are used. */
static void relocate(const SurveyResult *result, const Survey *from, const Survey *to)
{
    for (size_t i = 0; i < result->escapes.count; i++) {
        move_path(&result->escapes.items[i].target, from, to);
        move_path(&result->escapes.items[i].other, from, to);
    }
    for (size_t i = 0; i < result->changes.count; i++)
        move_path(&result->changes.items[i].path, from, to);
    for (size_t i = 0; i < result->commands.count; i++)
        move_path(&result->commands.items[i].cwd, from, to);
}

/* `origins` maps a mutant to the file that had it. */
static int join_mutants(Survey *survey, const Survey *part, const char *path, Map *origins,
                        Error *error)
{
    for (size_t i = 0; i < part->mutants.count; i++) {
        const SurveyResult *const mutant = &part->mutants.items[i];
        AUTO_FREE char *key = format_text("%jd\n%s\n%s", mutant->index,
                                          mutant->file ? mutant->file : "", mutant->name);
        const char *const earlier = map_put(origins, text_key(key), (void *)path);
        if (earlier)
            return FAIL(error, STAGE_USAGE, "the mutant '%s' is in both %s and %s", mutant->name,
                        earlier, path);
        relocate(mutant, part, survey);
        APPEND_COPY(survey->mutants, mutant_schema, mutant);
    }
    return 0;
}

static int join_sources(Survey *survey, const Survey *part, const char *path, Error *error)
{
    for (size_t i = 0; i < part->sources.count; i++) {
        const SourceRecord *const source = &part->sources.items[i];
        size_t at = 0;
        while (at < survey->sources.count &&
               !same_optional(survey->sources.items[at].file, source->file))
            at++;
        if (at < survey->sources.count &&
            !same_optional(survey->sources.items[at].source, source->source))
            return FAIL(error, STAGE_USAGE,
                        "%s surveyed another version of %s than the files before it", path,
                        source->file);
        if (at < survey->sources.count)
            join_unknown_members(&survey->sources.items[at].unknown, source->unknown);
        else if (source->file)
            APPEND_COPY(survey->sources, source_schema, source);
    }
    return 0;
}

static void join_shard_numbers(Survey *survey, const Survey *part)
{
    for (size_t i = 0; i < part->shards.count; i++) {
        size_t at = 0;
        while (at < survey->shards.count && survey->shards.items[at] != part->shards.items[i])
            at++;
        if (at == survey->shards.count)
            APPEND(survey->shards.items, survey->shards.count, part->shards.items[i]);
    }
}

static int join_part(Survey *survey, const char *path, bool is_first, Map *origins, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot read %s", path);
    AUTO_SURVEY Survey part = {0};
    if (survey_read(fd, path, &part, error) < 0)
        return -1;
    if (is_first) {
        survey->root = copy_optional(part.root);
        survey->home = copy_optional(part.home);
        survey->started = copy_optional(part.started);
        survey->shard_count = part.shard_count;
        survey->is_of_guards = true;
    }
    survey->is_of_guards &= part.is_of_guards;
    survey->unfollowed += (int32_t)part.unfollowed;
    if (survey->shard_count != part.shard_count)
        return FAIL(error, STAGE_USAGE, "%s is one of %jd shards, and those before it of %jd", path,
                    part.shard_count, survey->shard_count);
    survey->identity = MIN(survey->identity, part.identity);
    survey->planned += MAX((int32_t)part.planned, (int64_t)part.mutants.count);
    join_unknown_members(&survey->unknown, part.unknown);
    join_shard_numbers(survey, &part);
    relocate(&part.control, &part, survey);
    add_control(survey, &part.control);
    return join_mutants(survey, &part, path, origins, error) < 0
               ? -1
               : join_sources(survey, &part, path, error);
}

static int compare_mutants(const void *left_item, const void *right_item)
{
    const int64_t left = ((const SurveyResult *)left_item)->index;
    const int64_t right = ((const SurveyResult *)right_item)->index;
    return (left > right) - (left < right);
}

int merge_surveys(const StringList *paths, Survey *ret_survey, Error *error)
{
    Map origins = {0};
    int result = 0;
    survey_init(ret_survey);
    for (size_t i = 0; result == 0 && i < paths->count; i++)
        result = join_part(ret_survey, paths->items[i], i == 0, &origins, error);
    map_free(&origins, NULL);
    if (ret_survey->mutants.count > 1)
        qsort(ret_survey->mutants.items, ret_survey->mutants.count, sizeof(SurveyResult),
              compare_mutants);
    return result;
}
