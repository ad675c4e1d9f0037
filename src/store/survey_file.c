#include "store/survey_file.h"

#include "base/file.h"
#include "base/text.h"
#include "store/field.h"
#include "store/json_scanner.h"

#include <sys/mman.h>

static const char *const verdict_names[MUTANT_VERDICT_COUNT] = {
    [MUTANT_KILLED] = "killed",   [MUTANT_SURVIVED] = "survived", [MUTANT_WRONG_RED] = "wrong-red",
    [MUTANT_TIMEOUT] = "timeout", [MUTANT_UNVIABLE] = "unviable",
};

const char *mutant_verdict_name(MutantVerdict verdict)
{
    return verdict < MUTANT_VERDICT_COUNT ? verdict_names[verdict] : "unknown";
}

MutantVerdict mutant_verdict(const json_t *mutant)
{
    MutantVerdict verdict = 0;
    while (verdict < MUTANT_VERDICT_COUNT &&
           !same_optional(verdict_names[verdict], field_text(mutant, "verdict")))
        verdict++;
    return verdict;
}

size_t count_new_escapes(const json_t *outcome)
{
    const json_t *const escapes = json_object_get(outcome, "escapes");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(escapes); i++)
        count += !field_is_true(json_array_get(escapes, i), "known");
    return count;
}

SurveyTotals survey_totals(const json_t *survey)
{
    const json_t *const mutants = json_object_get(survey, "mutants");
    SurveyTotals totals = {
        .mutants = json_array_size(mutants),
        .gaps = json_array_size(json_object_get(json_object_get(survey, "control"), "gaps")),
    };
    for (size_t i = 0; i < totals.mutants; i++) {
        const json_t *const mutant = json_array_get(mutants, i);
        totals.verdicts[mutant_verdict(mutant)]++;
        totals.dangerous += count_new_escapes(mutant) > 0;
        totals.gaps += json_array_size(json_object_get(mutant, "gaps"));
    }
    return totals;
}

bool holds_survey(int fd)
{
    Scanner scanner = {.fd = fd};
    AUTO_BUFFER Buffer text = {0};
    scanner_skip_byte_order_mark(&scanner);
    for (char before = '{'; scanner_accept(&scanner, before); before = ',') {
        if (!scanner_take_value(&scanner, &text) || !scanner_accept(&scanner, ':'))
            return false;
        if (same_text(buffer_text(&text), "\"format\""))
            return scanner_take_value(&scanner, &text) &&
                   same_text(buffer_text(&text), "\"" SURVEY_FORMAT "\"");
        scanner_take_value(&scanner, NULL);
    }
    return false;
}

static int check_survey(const json_t *survey, const char *name, Error *error)
{
    const long long version = field_integer(survey, "version", 0);
    const json_t *const mutants = json_object_get(survey, "mutants");
    if (!same_optional(field_text(survey, "format"), SURVEY_FORMAT))
        return FAIL(error, STAGE_USAGE,
                    "%s is not a survey: its \"format\" is not \"" SURVEY_FORMAT "\"", name);
    if (version > SURVEY_VERSION)
        return FAIL(error, STAGE_USAGE,
                    "%s is a survey of version %lld, and this unscathed reads version %d; "
                    "upgrade it",
                    name, version, SURVEY_VERSION);
    if (version < 1 || !json_is_array(mutants) ||
        !json_is_object(json_object_get(survey, "control")))
        return FAIL(error, STAGE_USAGE,
                    "%s is not a valid survey: it needs a \"version\", a \"control\" and an array "
                    "of \"mutants\"",
                    name);
    for (size_t i = 0; i < json_array_size(mutants); i++)
        if (!field_text(json_array_get(mutants, i), "name") ||
            !field_text(json_array_get(mutants, i), "verdict"))
            return FAIL(error, STAGE_USAGE,
                        "%s is not a valid survey: mutant %zu lacks a name or a verdict", name,
                        i + 1);
    return 0;
}

json_t *survey_read(int fd, const char *name, Error *error)
{
    AUTO_BUFFER Buffer bytes = {0};
    const int result = read_file_at(AT_FDCWD, descriptor_path(fd).text, SIZE_MAX / 2, &bytes);
    if (result < 0) {
        error_describe_errno(error, STAGE_USAGE, result, "cannot read %s", name);
        return NULL;
    }
    const size_t mark = after_prefix(buffer_text(&bytes), "\xef\xbb\xbf") ? 3 : 0;
    json_error_t fault;
    AUTO_JSON json_t *survey =
        json_loadb(buffer_text(&bytes) + mark, bytes.length - mark, 0, &fault);
    if (!survey)
        error_describe(error, STAGE_USAGE, "%s is not a valid survey: %s in line %d", name,
                       fault.text, fault.line);
    return survey && check_survey(survey, name, error) == 0 ? json_incref(survey) : NULL;
}

int survey_spool(const json_t *survey)
{
    AUTO_FREE char *text = dump_inert_json(survey, SURVEY_JSON_STYLE);
    AUTO_CLOSE int fd = or_errno(memfd_create("survey", MFD_CLOEXEC));
    int result = fd < 0 ? fd : write_all(fd, text, strlen(text));
    if (result == 0)
        result = write_all(fd, "\n", 1);
    return result < 0 ? result : take_descriptor(&fd);
}
