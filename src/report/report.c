#include "report/report.h"

#include "base/text.h"
#include "report/formats.h"
#include "store/survey_file.h"

#include <errno.h>

struct ReportFormat {
    const char *name;
    ReportWriter *write; /* either is NULL if the format is not for that kind of document */
    SurveyWriter *write_survey;
    SummaryWriter *write_summary; /* in place of both */
};

static const ReportFormat formats[] = {
    {.name = "text", .write = write_text_report, .write_survey = write_text_survey},
    {.name = "json", .write = write_json_report, .write_survey = write_json_survey},
    {.name = "sarif", .write_summary = write_sarif_report},
    {.name = "junit", .write_summary = write_junit_report},
    {.name = "markdown", .write_summary = write_markdown_report},
    {.name = "html", .write_summary = write_html_report},
    {.name = "baseline", .write = write_baseline_report},
    {.name = "mutation", .write_survey = write_mutation_survey},
    {.name = "output", .write = write_output_report},
};

const char *report_format_name(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index].name : NULL;
}

const ReportFormat *report_format_named(const char *name, Error *error)
{
    AUTO_BUFFER Buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (same_text(formats[i].name, name))
            return &formats[i];
        buffer_printf(&names, "%s%s", i > 0 ? ", " : "", formats[i].name);
    }
    error_describe(error, STAGE_USAGE, "'%s' is not a report format; choose one of: %s", name,
                   buffer_text(&names));
    return NULL;
}

static int write_inventory(const ReportFormat *format, int fd, const char *name,
                           const ReportOptions *options, FILE *out, Error *error)
{
    AUTO_INVENTORY Inventory inventory = {0};
    if (inventory_open(fd, name, &inventory, error) < 0)
        return -1;
    AUTO_SUMMARY Summary summary = {0};
    if (format->write_summary)
        return summarize_inventory(&summary, &inventory, error) < 0
                   ? -1
                   : format->write_summary(&summary, options, out, error);
    if (!format->write)
        return FAIL(error, STAGE_USAGE,
                    "--format %s is for a survey, and %s is one run's inventory", format->name,
                    name);
    return format->write(&inventory, options, out, error);
}

static int write_survey(const ReportFormat *format, int fd, const char *name,
                        const ReportOptions *options, FILE *out, Error *error)
{
    if (!format->write_survey && !format->write_summary)
        return FAIL(error, STAGE_USAGE,
                    "--format %s is for one run, and %s is a survey; 'unscathed report --all' "
                    "lists its runs",
                    format->name, name);
    AUTO_JSON json_t *survey = survey_read(fd, name, error);
    if (!survey)
        return -1;
    if (format->write_survey)
        return format->write_survey(survey, options, out, error);
    AUTO_SUMMARY Summary summary = {0};
    summarize_survey(&summary, survey);
    return format->write_summary(&summary, options, out, error);
}

int report_write(const ReportFormat *format, int fd, const char *name, const ReportOptions *options,
                 FILE *out, Error *error)
{
    const int result = holds_survey(fd) ? write_survey(format, fd, name, options, out, error)
                                        : write_inventory(format, fd, name, options, out, error);
    if (result < 0)
        return -1;
    if (fflush(out) != 0 || ferror(out))
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot write the report");
    return 0;
}

static char *command_line(const char *start, const char *store, const char *before_run,
                          const char *run)
{
    Buffer line = {0};
    buffer_printf(&line, "unscathed %s", start);
    if (store) {
        buffer_append_text(&line, " --store ");
        append_shell_word(&line, store);
    }
    if (run) {
        buffer_append_text(&line, before_run);
        append_shell_word(&line, run);
    }
    return buffer_take(&line);
}

char *history_command(const char *command, const char *store, const char *id)
{
    return command_line(command, store, " --from ", id);
}

char *full_report_command(const char *store, const char *run)
{
    return command_line("report --all", store, " ", run);
}
