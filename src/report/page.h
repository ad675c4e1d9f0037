/*
 * The text report as it is being written. CI systems obey lines that start in certain ways, so no
 * line may start with text from the inventory, even after blanks.
 */
#pragma once

#include "analysis/command_tree.h"
#include "analysis/run_directories.h"
#include "model/records.h"
#include "model/run.h"
#include "report/options.h"

typedef enum {
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
} Style;

typedef struct {
    Run *run;
    const ReportOptions *options;
    RunDirectories directories;
    CommandTree command_tree;
    Buffer line;
    FILE *out;
} Page;

/* `text` must be printable already, in these three. */
void page_append(Page *page, Style style, const char *text);
void page_heading(Page *page, Style style, const char *text);
void page_detail(Page *page, const char *label, const char *text);

/* For text that is not printable yet. Prints nothing for NULL. */
void page_raw_detail(Page *page, const char *label, const char *raw);

/* Prints "and 3 more", or with a `noun` "and 3 more tests". Prints nothing for none. */
void page_rest_detail(Page *page, size_t count, const char *noun);

/* How many of `count` things to show, if `most` is the limit without --all. */
static inline size_t page_shown_count(const Page *page, size_t count, size_t most)
{
    return page->options->shows_all || count < most ? count : most;
}

/* Prints the `by` detail, if the command is known. */
void page_command_detail(Page *page, CommandId command);

void page_end_line(Page *page);

/* Appends to the line, and ends it. */
void page_line(Page *page, const char *format, ...) PRINTF_LIKE(2);

/* Appends "SIGTERM", or "signal 40" for one that has no name. */
void append_signal_name(Buffer *out, int64_t signal);

void page_free(Page *page);
#define AUTO_PAGE __attribute__((cleanup(page_free)))
