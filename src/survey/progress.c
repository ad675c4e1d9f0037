#include "survey/progress.h"

#include "base/text.h"
#include "store/json_read.h"
#include "store/survey_file.h"

#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum {
    MINUTE = 60,
    HOUR = 3600
};

Progress progress_make(size_t total, bool is_silent)
{
    const bool is_redrawn = isatty(STDERR_FILENO) && !same_optional(getenv("TERM"), "dumb");
    return (Progress){
        .is_silent = is_silent, .is_redrawn = is_redrawn && !is_silent, .total = total};
}

void progress_announce_controls(const Progress *progress, size_t count)
{
    if (!progress->is_silent)
        fprintf(stderr, "unscathed: %zu control run%s, then %zu mutant%s\n", count, plural(count),
                progress->total, plural(progress->total));
}

/* It returns to the start of the line, so that any other message takes its place. */
static void redraw(const Progress *progress, Nanoseconds left)
{
    const long long seconds = left / SECOND + 1;
    AUTO_FREE char *estimate = seconds > 2LL * HOUR     ? format_text("%lld h", seconds / HOUR)
                               : seconds > 2LL * MINUTE ? format_text("%lld min", seconds / MINUTE)
                                                        : format_text("%lld s", seconds);
    fprintf(stderr, CLEAR_LINE "%zu/%zu: %zu killed, %zu dangerous; about %s left\r",
            progress->done, progress->total, progress->killed, progress->dangerous, estimate);
}

void progress_begin(Progress *progress, Nanoseconds expected)
{
    progress->began = clock_now();
    if (progress->is_redrawn)
        redraw(progress, expected);
}

void progress_add(Progress *progress, const SurveyResult *mutant, size_t escapes)
{
    progress->done++;
    progress->killed += mutant->verdict == MUTANT_KILLED;
    progress->dangerous += escapes > 0;
    if (progress->is_redrawn) {
        const Nanoseconds each = (clock_now() - progress->began) / (Nanoseconds)progress->done;
        redraw(progress, each * (Nanoseconds)(progress->total - progress->done));
    } else if (!progress->is_silent) {
        AUTO_BUFFER Buffer line = {0};
        append_printable(&line, mutant->name);
        if (escapes > 0)
            buffer_printf(&line, ", with %zu new escape%s", escapes, plural(escapes));
        fprintf(stderr, "unscathed: [%zu/%zu] %-9s  %s\n", progress->done, progress->total,
                mutant_verdict_names[mutant->verdict], buffer_text(&line));
    }
}

void progress_end(const Progress *progress)
{
    if (progress->is_redrawn)
        fputs(CLEAR_LINE, stderr);
}
