/* An inventory or a survey as something to read. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    bool shows_all;
    bool has_color;
    bool ends_a_run;            /* it follows COMMAND's own output, and is not asked for later */
    const char *full_report;    /* the command line that shows everything, or NULL */
    const char *replay;         /* the one that tells a file's story, less the file, or NULL */
    const char *store;          /* for the command lines under a survey; NULL for the default one */
    const char *contents_store; /* where the HTML page gets file contents; NULL for none */
} ReportOptions;

/* Command lines to show. `store` is NULL for the default one, and `run` for the newest. */
char *history_command(const char *command, const char *store, const char *id);
char *full_report_command(const char *store, const char *run);

typedef struct ReportFormat ReportFormat;

/* Returns NULL past the last. */
const char *report_format_name(size_t index);

/* Returns NULL, with an error that lists the formats, if there is none of this name. */
const ReportFormat *report_format_named(const char *name, Error *error);

/* Reports on the document in `fd`, which must be seekable. Errors call it `name`. */
int report_write(const ReportFormat *format, int fd, const char *name, const ReportOptions *options,
                 FILE *out, Error *error);
