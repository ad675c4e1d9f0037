#include "report/report.h"

#include "base/text.h"
#include "report/formats.h"

#include <errno.h>

struct ReportFormat {
    const char *name;
    ReportWriter *write;
};

static const ReportFormat formats[] = {
    {"text", write_text_report},
    {"json", write_json_report},
};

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

int report_write(const ReportFormat *format, int fd, const char *name, const ReportOptions *options,
                 FILE *out, Error *error)
{
    AUTO_INVENTORY Inventory inventory = {0};
    if (inventory_open(fd, name, &inventory, error) < 0 ||
        format->write(&inventory, options, out, error) < 0)
        return -1;
    if (fflush(out) != 0 || ferror(out))
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot write the report");
    return 0;
}

char *replay_command(const char *store, const char *id)
{
    Buffer line = {0};
    buffer_append_text(&line, "unscathed replay");
    if (store) {
        buffer_append_text(&line, " --store ");
        append_shell_word(&line, store);
    }
    buffer_append_text(&line, " --from ");
    append_shell_word(&line, id);
    return buffer_take(&line);
}
