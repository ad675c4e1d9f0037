#include "base/file.h"
#include "inventory/survey_file.h"
#include "report/formats.h"

int write_json_survey(const json_t *survey, const ReportOptions *options, FILE *out, Error *error)
{
    (void)options;
    if (json_dumpf(survey, out, SURVEY_JSON_STYLE) < 0 || fputc('\n', out) == EOF)
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot write the report");
    return 0;
}
