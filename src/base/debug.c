#include "base/debug.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

bool is_debugging;

void debug_print(const char *module, const char *format, ...)
{
    const int saved = errno;
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    AUTO_BUFFER Buffer line = {0};
    append_printable(&line, text);
    fprintf(stderr, "unscathed: debug: %s: %s\n", module, buffer_text(&line));
    errno = saved;
}
