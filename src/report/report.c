#include "report/report.h"

#include "analysis/baseline.h"
#include "base/file.h"
#include "base/text.h"
#include "report/formats.h"
#include "store/inventory.h"
#include "store/log_run.h"
#include "store/store.h"
#include "store/survey_file.h"

#include <errno.h>

enum {
    LARGEST_OUTPUT = 16 * 1024 * 1024
};

static const struct {
    const char *name;
    SummaryWriter *write_summary;
} formats[FORMAT_COUNT] = {
    [FORMAT_TEXT] = {"text"},
    [FORMAT_JSON] = {"json"},
    [FORMAT_SARIF] = {"sarif", write_sarif_report},
    [FORMAT_JUNIT] = {"junit", write_junit_report},
    [FORMAT_MARKDOWN] = {"markdown", write_markdown_report},
    [FORMAT_HTML] = {"html", write_html_report},
    [FORMAT_BASELINE] = {"baseline"},
    [FORMAT_MUTATION] = {"mutation"},
    [FORMAT_OUTPUT] = {"output"},
};

const char *report_format_name(size_t index)
{
    return index < FORMAT_COUNT ? formats[index].name : NULL;
}

int report_format_named(const char *name, ReportFormat *ret_format, Error *error)
{
    AUTO_BUFFER Buffer names = {0};
    for (*ret_format = 0; *ret_format < FORMAT_COUNT; ++*ret_format) {
        if (same_text(formats[*ret_format].name, name))
            return 0;
        buffer_printf(&names, "%s%s", names.length > 0 ? ", " : "", formats[*ret_format].name);
    }
    return FAIL(error, STAGE_USAGE, "'%s' is not a report format; choose one of: %s", name,
                buffer_text(&names));
}

static int write_kept_output(const char *inventory_path, FILE *out, Error *error)
{
    AUTO_FREE char *path = store_output_path(inventory_path);
    AUTO_BUFFER Buffer bytes = {0};
    const int result = read_file_at(AT_FDCWD, path, LARGEST_OUTPUT, &bytes);
    if (result == -ENOENT)
        return FAIL(error, STAGE_USAGE,
                    "no output is kept with %s; only the stored runs of a survey have it",
                    inventory_path);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, result, "cannot read %s", path);
    fwrite(buffer_text(&bytes), 1, bytes.length, out);
    return 0;
}

/* An inventory goes out as it is, with whatever another release put in it. */
static int write_json(Run *run, int fd, FILE *out, Error *error)
{
    if (holds_log(fd)) {
        run_settle_verdict(run);
        return inventory_write(run, out, error);
    }
    for (Section section = 0; section < SECTION_COUNT; section++)
        for (AUTO_CURSOR Cursor cursor = {.run = run, .section = section}; cursor_next(&cursor);)
            continue;
    if (run_check(run, error) < 0)
        return -1;
    char chunk[BUFSIZ];
    off_t at = pread(fd, chunk, 3, 0) == 3 && memcmp(chunk, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    for (ssize_t size; (size = pread(fd, chunk, sizeof chunk, at)) != 0; at += size) {
        if (size < 0)
            return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot read the inventory");
        fwrite(chunk, 1, (size_t)size, out);
    }
    return 0;
}

static void write_baseline(Baseline *baseline, FILE *out)
{
    const Escapes *const escapes = baseline_sorted(baseline);
    baseline_write(escapes, &baseline->directories, &baseline->survivors, baseline->rules, out);
}

static int write_run(ReportFormat format, int fd, const char *path, const ReportOptions *options,
                     FILE *out, Error *error)
{
    AUTO_RUN Run run = {0};
    AUTO_SUMMARY Summary summary = {0};
    AUTO_BASELINE Baseline baseline = {.rules = IDENTITY_CURRENT};
    if (store_open_run(path, false, &run, error) < 0)
        return -1;
    switch (format) {
    case FORMAT_TEXT:
        write_text_report(&run, options, out);
        break;
    case FORMAT_JSON:
        return write_json(&run, fd, out, error);
    case FORMAT_BASELINE:
        baseline_add_run(&baseline, &run);

        if (!run.has_failed)
            write_baseline(&baseline, out);
        break;
    case FORMAT_OUTPUT:
        return write_kept_output(path, out, error);
    case FORMAT_MUTATION:
        return FAIL(error, STAGE_USAGE,
                    "--format mutation is for a survey, and %s is one run's inventory", path);
    default:
        summarize_run(&run, &summary);
        if (!run.has_failed)
            formats[format].write_summary(&summary, options, out);
    }
    return run_check(&run, error);
}

static int write_survey(ReportFormat format, int fd, const char *path, const ReportOptions *options,
                        FILE *out, Error *error)
{
    if (format == FORMAT_OUTPUT)
        return FAIL(error, STAGE_USAGE,
                    "--format %s is for one run, and %s is a survey; 'unscathed report --all' "
                    "lists its runs",
                    formats[format].name, path);
    AUTO_SURVEY Survey survey = {0};
    AUTO_SUMMARY Summary summary = {0};
    if (survey_read(fd, path, &survey, error) < 0)
        return -1;
    if (format == FORMAT_MUTATION)
        return write_mutation_survey(&survey, out, error);
    if (format == FORMAT_TEXT) {
        write_text_survey(&survey, options, out);
    } else if (format == FORMAT_JSON) {
        survey_write(&survey, out);
    } else if (format == FORMAT_BASELINE) {
        AUTO_BASELINE Baseline baseline = {.rules = IDENTITY_CURRENT};
        baseline_add_survey(&baseline, &survey);
        write_baseline(&baseline, out);
    } else {
        summarize_survey(&survey, &summary);
        formats[format].write_summary(&summary, options, out);
    }
    return 0;
}

int report_write(ReportFormat format, const char *path, const ReportOptions *options, FILE *out,
                 Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot read %s", path);
    if ((holds_survey(fd) ? write_survey : write_run)(format, fd, path, options, out, error) < 0)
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
