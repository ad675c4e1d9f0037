#include "report/formats.h"
#include "store/field.h"
#include "store/survey_file.h"

#include <errno.h>

int write_json_survey(const json_t *survey, const ReportOptions *options, FILE *out, Error *error)
{
    (void)options;
    AUTO_FREE char *text = dump_inert_json(survey, SURVEY_JSON_STYLE);
    if (fprintf(out, "%s\n", text) < 0)
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot write the report");
    return 0;
}
