/* A file that holds a run or a survey, as something to read. */
#pragma once

#include "base/error.h"

#include "report/options.h"

/* Command lines to show. `store` is NULL for the default one, and `run` for the newest. */
char *history_command(const char *command, const char *store, const char *id);
char *full_report_command(const char *store, const char *run);

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_SARIF,
    FORMAT_JUNIT,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_BASELINE,
    FORMAT_MUTATION,
    FORMAT_OUTPUT,
    FORMAT_COUNT,
} ReportFormat;

/* Returns NULL past the last. */
const char *report_format_name(size_t index);

/* Fails with a list of the formats if there is none of this name. */
int report_format_named(const char *name, ReportFormat *ret_format, Error *error);

int report_write(ReportFormat format, const char *path, const ReportOptions *options, FILE *out,
                 Error *error);
