/* A survey in the mutation-testing-report format, which Stryker's viewers and dashboard read. */
#include "config.h"
#include "store/json_emit.h"

#include "analysis/findings.h"
#include "base/pathname.h"
#include "base/text.h"
#include "report/formats.h"
#include "report/survey_dangers.h"

enum {
    HIGH_SCORE = 80, /* the format's usual thresholds, which only choose a viewer's colors */
    LOW_SCORE = 60,
    MOST_TOLD = 5,
};

/* The viewers count a runtime error neither for nor against the suite. */
static const char *const statuses[MUTANT_VERDICT_COUNT + 1] = {
    [MUTANT_KILLED] = "Killed",
    [MUTANT_SURVIVED] = "Survived",
    [MUTANT_WRONG_RED] = "RuntimeError",
    [MUTANT_TIMEOUT] = "Timeout",
    [MUTANT_UNVIABLE] = "CompileError",
    [MUTANT_NOT_COVERED] = "NoCoverage",
    [MUTANT_INCONCLUSIVE] = "RuntimeError",
    [MUTANT_OUT_OF_MEMORY] = "RuntimeError",
    [MUTANT_VERDICT_COUNT] = "Pending",
};

static const char *language_of(const char *file)
{
    static const char *const languages[][2] = {
        {"js mjs cjs jsx", "javascript"},
        {"ts mts cts tsx", "typescript"},
        {"py", "python"},
        {"rs", "rust"},
        {"c h", "c"},
        {"cc cpp cxx hpp", "cpp"},
        {"rb", "ruby"},
        {"sh", "bash"},
    };
    const char *const dot = strrchr(path_base(file), '.');
    for (size_t i = 0; dot && i < COUNT_OF(languages); i++)
        if (is_one_of(dot + 1, languages[i][0]))
            return languages[i][1];
    return dot && dot[1] ? dot + 1 : "text";
}

static void emit_reason(Buffer *json, const Survey *survey, const SurveyResult *mutant)
{
    const RunDirectories directories = {.root = survey->root, .home = survey->home};
    AUTO_BUFFER Buffer reason = {0};
    AUTO_FINDINGS Findings findings;
    survey_findings(survey, mutant, (Excuse){0}, &findings);
    if (mutant->verdict == MUTANT_WRONG_RED)
        buffer_append_text(&reason, "The suite failed, but not in the expected test.\n");
    if (mutant->reason)
        buffer_printf(&reason, "%s: %s\n", mutant_verdict_names[mutant->verdict], mutant->reason);
    for (size_t i = 0; i < findings.count && i < MOST_TOLD; i++) {
        const char *const test = findings.items[i]->culprits[0].test.name;
        buffer_append_text(&reason, "Escape: ");
        append_harm(&reason, &directories, findings.items[i]);
        buffer_printf(&reason, "%s%s\n", test ? ", by " : "", test ? test : "");
    }
    if (findings.count > MOST_TOLD)
        buffer_printf(&reason, "And %zu more.\n", findings.count - MOST_TOLD);
    if (reason.length == 0)
        return;
    buffer_truncate(&reason, reason.length - 1);
    emit_text(json, "statusReason", buffer_text(&reason));
}

static void emit_mutant(Buffer *json, const Survey *survey, size_t index)
{
    const SurveyResult *const mutant = &survey->mutants.items[index];
    AUTO_FREE char *id = format_text("%zu", index + 1);
    emit_raw(json, NULL, "\n{");
    emit_text(json, "id", id);
    emit_text(json, "mutatorName", mutant->name);
    emit_text(json, "status", statuses[mutant->verdict]);
    emit_record(json, "location", &location_schema, &mutant->edits.items[0].location);
    emit_text(json, "replacement", mutant->edits.items[0].replacement);
    emit_integer(json, "duration", mutant->seconds / 1000);
    emit_reason(json, survey, mutant);

    /* The format has no place for these two, and with them it serves as a registry again. */
    emit_optional_text(json, "expectRed", mutant->expect_red);
    if (mutant->edits.count > 1) {
        emit_raw(json, "otherEdits", "[");
        for (size_t i = 1; i < mutant->edits.count; i++)
            emit_record(json, NULL, &edit_schema, &mutant->edits.items[i]);
        buffer_append_byte(json, ']');
    }
    buffer_append_byte(json, '}');
}

static bool is_placed_in(const SurveyResult *mutant, const SourceRecord *source)
{
    const EditRecord *const edit = mutant->edits.items;
    return mutant->edits.count > 0 && edit->location.start.line > 0 && source->file &&
           source->source && same_optional(edit->file, source->file);
}

static void emit_file(Buffer *json, const Survey *survey, const SourceRecord *source)
{
    emit_key(json, source->file);
    buffer_append_byte(json, '{');
    emit_text(json, "language", language_of(source->file));
    emit_text(json, "source", source->source);
    emit_raw(json, "mutants", "[");
    for (size_t i = 0; i < survey->mutants.count; i++)
        if (is_placed_in(&survey->mutants.items[i], source))
            emit_mutant(json, survey, i);
    buffer_append_text(json, "]}");
}

int write_mutation_survey(const Survey *survey, FILE *out, Error *error)
{
    const SourceRecord *const sources = survey->sources.items;
    for (size_t i = 0; i < survey->mutants.count; i++) {
        size_t at = 0;
        while (at < survey->sources.count && !is_placed_in(&survey->mutants.items[i], &sources[at]))
            at++;
        if (at == survey->sources.count)
            return FAIL(error, STAGE_USAGE, "the survey lacks the source or the place of '%s'",
                        survey->mutants.items[i].name);
    }
    AUTO_BUFFER Buffer json = {0};
    buffer_printf(&json,
                  "{\"schemaVersion\":\"2\",\"thresholds\":{\"high\":%d,\"low\":%d},"
                  "\"framework\":{\"name\":\"unscathed\",\"version\":\"" PACKAGE_VERSION "\"}",
                  HIGH_SCORE, LOW_SCORE);
    emit_optional_text(&json, "projectRoot", survey->root);
    emit_raw(&json, "files", "{");
    for (size_t i = 0; i < survey->sources.count; i++)
        if (sources[i].file && sources[i].source)
            emit_file(&json, survey, &sources[i]);
    fprintf(out, "%s}}\n", buffer_text(&json));
    return 0;
}
