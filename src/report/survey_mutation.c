/* A survey in the mutation-testing-report format, which Stryker's viewers and dashboard read. */
#include "config.h"

#include "analysis/gather.h"
#include "base/pathname.h"
#include "base/text.h"
#include "report/formats.h"
#include "report/survey_harm.h"
#include "store/field.h"
#include "store/survey_file.h"

enum {
    HIGH_SCORE = 80, /* the format's usual thresholds, which only choose a viewer's colors */
    LOW_SCORE = 60,
    MOST_TOLD = 5,
};

/* The viewers count a runtime error neither for nor against the suite. */
static const char *const statuses[MUTANT_VERDICT_COUNT + 1] = {
    [MUTANT_KILLED] = "Killed",          [MUTANT_SURVIVED] = "Survived",
    [MUTANT_WRONG_RED] = "RuntimeError", [MUTANT_TIMEOUT] = "Timeout",
    [MUTANT_UNVIABLE] = "CompileError",  [MUTANT_VERDICT_COUNT] = "Pending",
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

static void add_reason(json_t *entry, const json_t *mutant, const RunDirectories *directories)
{
    AUTO_BUFFER Buffer reason = {0};
    AUTO_FINDINGS Findings findings = {0};
    findings_gather_array(json_object_get(mutant, "escapes"), directories, &findings);
    if (mutant_verdict(mutant) == MUTANT_WRONG_RED)
        buffer_append_text(&reason, "The suite failed, but not in the expected test.\n");
    for (size_t i = 0; i < findings.count && i < MOST_TOLD; i++) {
        const char *const test = findings.items[i]->culprits[0].test;
        buffer_append_text(&reason, "Escape: ");
        append_harm(&reason, directories, findings.items[i]);
        buffer_printf(&reason, "%s%s\n", test ? ", by " : "", test ? test : "");
    }
    if (findings.count > MOST_TOLD)
        buffer_printf(&reason, "And %zu more.\n", findings.count - MOST_TOLD);
    if (reason.length == 0)
        return;
    buffer_truncate(&reason, reason.length - 1);
    field_set_text(entry, "statusReason", buffer_text(&reason));
}

static json_t *describe(const json_t *mutant, size_t number, const RunDirectories *directories)
{
    AUTO_JSON json_t *others = json_copy(json_object_get(mutant, "edits"));
    AUTO_FREE char *id = format_text("%zu", number);
    json_t *const entry =
        allocated(json_pack("{ss sO ss}", "id", id, "mutatorName", json_object_get(mutant, "name"),
                            "status", statuses[mutant_verdict(mutant)]));
    json_object_update_missing(entry, json_array_get(others, 0));
    json_object_del(entry, "file");
    json_object_set_new(entry, "duration",
                        json_real(json_number_value(json_object_get(mutant, "seconds")) * 1000));
    add_reason(entry, mutant, directories);

    /* The format has no place for these two, and with them it serves as a registry again. */
    if (field_text(mutant, "expect_red"))
        json_object_set(entry, "expectRed", json_object_get(mutant, "expect_red"));
    if (json_array_remove(others, 0) == 0 && json_array_size(others) > 0)
        json_object_set(entry, "otherEdits", others);
    return entry;
}

static json_t *describe_files(const json_t *sources)
{
    json_t *const files = allocated(json_object());
    for (size_t i = 0; i < json_array_size(sources); i++) {
        json_t *const source = json_array_get(sources, i);
        const char *const file = field_text(source, "file");
        if (!file || !field_text(source, "source"))
            continue;
        json_t *const entry =
            allocated(json_pack("{ss s[]}", "language", language_of(file), "mutants"));
        json_object_update_missing(entry, source);
        json_object_del(entry, "file");
        json_object_set_new(files, file, entry);
    }
    return files;
}

static int add_mutants(const json_t *survey, json_t *files, const RunDirectories *directories,
                       Error *error)
{
    const json_t *const mutants = json_object_get(survey, "mutants");
    for (size_t i = 0; i < json_array_size(mutants); i++) {
        const json_t *const mutant = json_array_get(mutants, i);
        const json_t *const edit = json_array_get(json_object_get(mutant, "edits"), 0);
        const char *const file = field_text(edit, "file");
        json_t *const entry = file ? json_object_get(files, file) : NULL;
        if (!entry || !json_is_object(json_object_get(edit, "location")))
            return FAIL(error, STAGE_USAGE, "the survey lacks the source or the place of '%s'",
                        field_text(mutant, "name"));
        json_array_append_new(json_object_get(entry, "mutants"),
                              describe(mutant, i + 1, directories));
    }
    return 0;
}

int write_mutation_survey(const json_t *survey, const ReportOptions *options, FILE *out,
                          Error *error)
{
    json_t *const files = describe_files(json_object_get(survey, "sources"));
    AUTO_JSON json_t *report = allocated(
        json_pack("{ss s{sisi} s{ssss} ss* so}", "schemaVersion", "2", "thresholds", "high",
                  HIGH_SCORE, "low", LOW_SCORE, "framework", "name", "unscathed", "version",
                  PACKAGE_VERSION, "projectRoot", field_text(survey, "root"), "files", files));
    AUTO_RUN_DIRECTORIES RunDirectories directories = run_directories_read(survey);
    if (add_mutants(survey, files, &directories, error) < 0)
        return -1;
    return write_json_survey(report, options, out, error);
}
