/* What a report is to show, and how. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    bool shows_all;
    bool has_color;
    bool ends_a_run;            /* it follows COMMAND's own output, and is not asked for later */
    const char *full_report;    /* the command line that shows everything, or NULL */
    const char *replay;         /* the one that shows a file's versions, less the file, or NULL */
    const char *store;          /* for the command lines under a survey; NULL for the default one */
    const char *contents_store; /* where the HTML page gets file contents; NULL for none */
} ReportOptions;
