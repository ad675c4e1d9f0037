#include "base/debug.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

bool is_debugging;

static DebugFilter *line_filter;
static const void *filter_context;

void debug_set_filter(DebugFilter *filter, const void *context)
{
    line_filter = filter;
    filter_context = context;
}

void debug_print(const char *module, const char *format, ...)
{
    const int saved = errno;
    AUTO_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = copy_text(format);
    va_end(arguments);
    if (line_filter)
        replace_text(&text, line_filter(filter_context, text));
    AUTO_BUFFER Buffer line = {0};
    append_printable(&line, text);
    fprintf(stderr, "unscathed: debug: %s: %s\n", module, buffer_text(&line));
    errno = saved;
}
