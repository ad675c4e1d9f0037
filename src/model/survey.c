#include "model/survey.h"

const char *const mutant_verdict_names[MUTANT_VERDICT_COUNT + 1] = {
    "killed",      "survived",     "wrong-red",     "timeout", "unviable",
    "not-covered", "inconclusive", "out-of-memory", "unknown"};

#define UNKNOWN_KEYS FIELD(UNKNOWN, NULL, unknown, EMPTY_IS_OMITTED)
#define RECORDS(member, of) FIELD(RECORDS, #member, member, EMPTY_IS_WRITTEN, .schema = &(of))
#define EXIT FIELD(RECORD, "exit", exit, EMPTY_IS_NULL, .schema = &exit_schema)

#define RECORD_TYPE Position
static const Field position_fields[] = {
    FIELD(INTEGER, "line", line, EMPTY_IS_WRITTEN),
    FIELD(INTEGER, "column", column, EMPTY_IS_WRITTEN),
    UNKNOWN_KEYS,
};
static const Schema position_schema = SCHEMA(position_fields);

#undef RECORD_TYPE
#define RECORD_TYPE Location
static const Field location_fields[] = {
    FIELD(RECORD, "start", start, EMPTY_IS_WRITTEN, .schema = &position_schema),
    FIELD(RECORD, "end", end, EMPTY_IS_WRITTEN, .schema = &position_schema),
    UNKNOWN_KEYS,
};
const Schema location_schema = SCHEMA(location_fields);

#undef RECORD_TYPE
#define RECORD_TYPE EditRecord
static const Field edit_fields[] = {
    FIELD(TEXT, "file", file, EMPTY_IS_WRITTEN),
    FIELD(RECORD, "location", location, EMPTY_IS_OMITTED, .schema = &location_schema),
    FIELD(TEXT, "original", original, EMPTY_IS_OMITTED),
    FIELD(TEXT, "replacement", replacement, EMPTY_IS_WRITTEN),
    UNKNOWN_KEYS,
};
const Schema edit_schema = SCHEMA(edit_fields);

#undef RECORD_TYPE
#define RECORD_TYPE ControlRun
static const Field control_run_fields[] = {
    FIELD(TEXTS, "argv", argv, EMPTY_IS_WRITTEN),
    FIELD(TEXT, "run", run, EMPTY_IS_NULL),
    EXIT,
    FIELD(SECONDS, "seconds", seconds, EMPTY_IS_WRITTEN),
    UNKNOWN_KEYS,
};
const Schema control_run_schema = SCHEMA(control_run_fields);

#undef RECORD_TYPE
#define RECORD_TYPE SurveyResult
static const Field control_fields[] = {
    EXIT,
    RECORDS(escapes, effect_schema),
    RECORDS(gaps, gap_schema),
    FIELD(TEXTS, "live", live, EMPTY_IS_WRITTEN),
    RECORDS(runs, control_run_schema),
    UNKNOWN_KEYS,
};
const Schema control_schema = SCHEMA(control_fields);

static const Field mutant_fields[] = {
    FIELD(TEXT, "name", name, EMPTY_IS_NULL),
    FIELD(TEXT, "file", file, EMPTY_IS_NULL),
    FIELD(CHOICE, "verdict", verdict, EMPTY_IS_OMITTED, .empty = MUTANT_VERDICT_COUNT,
          NAMES(mutant_verdict_names, MUTANT_VERDICT_COUNT)),
    FIELD(TEXT, "reason", reason, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "known", is_known, EMPTY_IS_OMITTED),
    FIELD(BOOLEAN, "reused", is_reused, EMPTY_IS_OMITTED),
    FIELD(TEXT, "basis", basis, EMPTY_IS_OMITTED),
    FIELD(TEXTS, "tests", tests, EMPTY_IS_OMITTED),
    FIELD(TEXT, "registry", registry, EMPTY_IS_OMITTED),
    FIELD(INTEGER, "index", index, EMPTY_IS_WRITTEN),
    FIELD(TEXT, "expect_red", expect_red, EMPTY_IS_NULL),
    FIELD(RECORDS, "edits", edits, EMPTY_IS_OMITTED, .schema = &edit_schema),
    FIELD(TEXT, "run", run, EMPTY_IS_NULL),
    FIELD(TEXTS, "other_runs", other_runs, EMPTY_IS_OMITTED),
    EXIT,
    FIELD(SECONDS, "seconds", seconds, EMPTY_IS_WRITTEN),
    FIELD(TEXTS, "live", live, EMPTY_IS_WRITTEN),
    RECORDS(escapes, effect_schema),
    RECORDS(commands, command_schema),
    RECORDS(changes, change_schema),
    RECORDS(gaps, gap_schema),
    UNKNOWN_KEYS,
};
const Schema mutant_schema = SCHEMA(mutant_fields);

#undef RECORD_TYPE
#define RECORD_TYPE SourceRecord
static const Field source_fields[] = {
    FIELD(TEXT, "file", file, EMPTY_IS_WRITTEN),
    FIELD(TEXT, "source", source, EMPTY_IS_WRITTEN),
    UNKNOWN_KEYS,
};
const Schema source_schema = SCHEMA(source_fields);

static const Schema number_schema = {
    &(const Field){.type = FIELD_INTEGER, .size = sizeof(int64_t), .when_empty = EMPTY_IS_WRITTEN},
    1, sizeof(int64_t)};

#undef RECORD_TYPE
#define RECORD_TYPE Survey
static const Field survey_fields[] = {
    FIELD(TEXT, "format", format, EMPTY_IS_NULL),
    FIELD(INTEGER, "version", version, EMPTY_IS_WRITTEN),
    FIELD(INTEGER, "identity", identity, EMPTY_IS_OMITTED),
    FIELD(TEXT, "id", id, EMPTY_IS_NULL),
    FIELD(TEXT, "root", root, EMPTY_IS_NULL),
    FIELD(TEXT, "home", home, EMPTY_IS_NULL),
    FIELD(TEXT, "started", started, EMPTY_IS_NULL),
    FIELD(BOOLEAN, "guards", is_of_guards, EMPTY_IS_OMITTED),
    FIELD(INTEGER, "unfollowed", unfollowed, EMPTY_IS_OMITTED),
    FIELD(INTEGER, "planned", planned, EMPTY_IS_WRITTEN),
    FIELD(INTEGER, "shard_count", shard_count, EMPTY_IS_WRITTEN, .empty = 1),
    RECORDS(shards, number_schema),
    FIELD(RECORD, "control", control, EMPTY_IS_WRITTEN, .schema = &control_schema),
    RECORDS(mutants, mutant_schema),
    RECORDS(sources, source_schema),
    UNKNOWN_KEYS,
};
const Schema survey_schema = SCHEMA(survey_fields);

void survey_init(Survey *ret_survey)
{
    *ret_survey = (Survey){.format = copy_text(SURVEY_FORMAT),
                           .version = 1,
                           .identity = IDENTITY_CURRENT,
                           .shard_count = 1};
}

void survey_free(Survey *survey)
{
    record_free(&survey_schema, survey);
}

static bool next_record(Cursor *cursor, AnyRecord *ret_record)
{
    const SurveyResult *const result = cursor->run->state;
    const struct {
        const void *items;
        size_t count;
    } arrays[SECTION_COUNT] = {
        [SECTION_EFFECTS] = {result->escapes.items, result->escapes.count},
        [SECTION_GAPS] = {result->gaps.items, result->gaps.count},
    };
    const Schema *const schema = section_schemas[cursor->section];
    if (cursor->position >= arrays[cursor->section].count)
        return false;
    if (ret_record)
        record_copy(schema,
                    (const char *)arrays[cursor->section].items + cursor->position * schema->size,
                    ret_record);
    return true;
}

void survey_open_run(const Survey *survey, const SurveyResult *result, Run *ret_run)
{
    static const RunSource source = {.next = next_record};
    *ret_run = (Run){
        .head = {.identity = survey->identity,
                 .root = copy_optional(survey->root),
                 .home = copy_optional(survey->home)},
        .source = &source,
        .state = (void *)result,
    };
}

bool result_has_new_escape(const SurveyResult *result)
{
    for (size_t i = 0; i < result->escapes.count; i++)
        if (!result->escapes.items[i].is_known)
            return true;
    return false;
}

SurveyTotals survey_totals(const Survey *survey)
{
    SurveyTotals totals = {.gaps = survey->control.gaps.count};
    for (size_t i = 0; i < survey->mutants.count; i++) {
        const SurveyResult *const mutant = &survey->mutants.items[i];
        totals.verdicts[mutant->verdict]++;
        totals.dangerous += result_has_new_escape(mutant);
        totals.gaps += mutant->gaps.count;
        totals.new_survivors += is_new_survivor(survey, mutant);
        totals.known +=
            mutant->is_known || (mutant->escapes.count > 0 && !result_has_new_escape(mutant));
        totals.reused += mutant->is_reused;
    }
    if (totals.dangerous + totals.gaps > 0)
        totals.verdict = totals.dangerous > 0 ? VERDICT_ESCAPED : VERDICT_INCOMPLETE;
    return totals;
}
