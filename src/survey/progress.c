#include "survey/progress.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#define CLEAR_LINE "\r\033[K"

enum {
    MINUTE = 60,
    HOUR = 3600,
    SHORTEST_LOGGED_WAIT = 10, /* seconds */
};

Progress progress_make(bool is_silent)
{
    const bool is_redrawn = isatty(STDERR_FILENO) && !same_optional(getenv("TERM"), "dumb");
    return (Progress){.is_silent = is_silent, .is_redrawn = is_redrawn && !is_silent};
}

void progress_say(const Progress *progress, const char *format, ...)
{
    if (progress->is_silent)
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs("unscathed: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static char *describe_wait(Nanoseconds left)
{
    const long long seconds = left / SECOND + 1;
    return seconds > 2LL * HOUR     ? format_text("about %lld h left", seconds / HOUR)
           : seconds > 2LL * MINUTE ? format_text("about %lld min left", seconds / MINUTE)
                                    : format_text("about %lld s left", seconds);
}

/* It returns to the start of the line, so that any other message takes its place. */
static void redraw(const Progress *progress, Nanoseconds left)
{
    AUTO_FREE char *wait = describe_wait(left);
    fprintf(stderr, CLEAR_LINE "%zu/%zu: %zu killed, %zu dangerous; %s\r", progress->done,
            progress->total, progress->killed, progress->dangerous, wait);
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
    const Nanoseconds each = (clock_now() - progress->began) / (Nanoseconds)progress->done;
    const Nanoseconds left = each * (Nanoseconds)(progress->total - progress->done);
    if (progress->is_redrawn) {
        redraw(progress, left);
        return;
    }
    AUTO_BUFFER Buffer line = {0};
    AUTO_FREE char *wait = describe_wait(left);
    append_printable(&line, mutant->name);
    if (escapes > 0)
        buffer_printf(&line, ", with %zu new escape%s", escapes, plural(escapes));
    if (left > SHORTEST_LOGGED_WAIT * SECOND)
        buffer_printf(&line, "   (%s)", wait);
    progress_say(progress, "[%zu/%zu] %-9s  %s", progress->done, progress->total,
                 mutant_verdict_names[mutant->verdict], buffer_text(&line));
}

void progress_end(const Progress *progress)
{
    if (progress->is_redrawn)
        fputs(CLEAR_LINE, stderr);
}
