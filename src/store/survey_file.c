#include "store/survey_file.h"

#include "base/file.h"
#include "base/text.h"
#include "store/json_emit.h"
#include "store/json_read.h"
#include "store/json_scanner.h"

#include <sys/mman.h>

enum {
    SURVEY_VERSION = 1
};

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
    const long long version = member_integer(survey, "version", 0);
    const json_t *const mutants = json_object_get(survey, "mutants");
    if (!same_optional(member_text(survey, "format"), SURVEY_FORMAT))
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
        if (!member_text(json_array_get(mutants, i), "name") ||
            !member_text(json_array_get(mutants, i), "verdict"))
            return FAIL(error, STAGE_USAGE,
                        "%s is not a valid survey: mutant %zu lacks a name or a verdict", name,
                        i + 1);
    return 0;
}

int survey_read(int fd, const char *name, Survey *survey, Error *error)
{
    AUTO_BUFFER Buffer bytes = {0};
    const int result = read_file_at(AT_FDCWD, descriptor_path(fd).text, SIZE_MAX / 2, &bytes);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, result, "cannot read %s", name);
    const size_t mark = after_prefix(buffer_text(&bytes), BYTE_ORDER_MARK) ? 3 : 0;
    json_error_t fault;
    AUTO_JSON json_t *document =
        json_loadb(buffer_text(&bytes) + mark, bytes.length - mark, 0, &fault);
    if (!document)
        return FAIL(error, STAGE_USAGE, "%s is not a valid survey: %s in line %d", name, fault.text,
                    fault.line);
    record_from_json(&survey_schema, document, survey);
    return check_survey(document, name, error);
}

void survey_write(const Survey *survey, FILE *out)
{
    AUTO_BUFFER Buffer json = {0};
    emit_record(&json, NULL, &survey_schema, survey);
    fprintf(out, "%s\n", buffer_text(&json));
}

int survey_write_file(const Survey *survey, Error *error)
{
    AUTO_BUFFER Buffer json = {0};
    emit_record(&json, NULL, &survey_schema, survey);
    buffer_append_byte(&json, '\n');
    AUTO_CLOSE int fd = or_errno(memfd_create("survey", MFD_CLOEXEC));
    const int result = fd < 0 ? fd : write_all(fd, json.data, json.length);
    return result < 0 ? FAIL_ERRNO(error, STAGE_RECORD, result, "cannot write the survey")
                      : take_descriptor(&fd);
}
