#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const stage_names[] = {
    [STAGE_USAGE] = "usage", [STAGE_POLICY] = "policy", [STAGE_SET_UP] = "set-up",
    [STAGE_TRACE] = "trace", [STAGE_RECORD] = "record", [STAGE_CLEAN_UP] = "clean-up",
};

static void (*fatal_handler)(void *context);
static void *fatal_context;
static pid_t fatal_owner; /* a child or another thread must not clean up after it */

const char *stage_name(Stage stage)
{
    return stage_names[stage];
}

void error_describe(Error *error, Stage stage, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->stage = stage;
}

void error_describe_errno(Error *error, Stage stage, int code, const char *format, ...)
{
    char action[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);
    error_describe(error, stage, "%s: %s", action, strerror(abs(code)));
}

void error_locate(Error *error, Stage stage, const char *place)
{
    const Error inner = *error;
    error_describe(error, stage, "%s: %s", place, inner.message);
}

void fatal_set_handler(void (*handler)(void *context), void *context)
{
    fatal_handler = handler;
    fatal_context = context;
    fatal_owner = gettid();
}

void fatal(const char *message)
{
    void (*const handler)(void *) = fatal_handler;
    fatal_handler = NULL; /* the handler may run out of memory too */
    fprintf(stderr, "unscathed: %s: %s\n", stage_names[handler ? STAGE_TRACE : STAGE_SET_UP],
            message);
    if (handler && fatal_owner == gettid())
        handler(fatal_context);
    _exit(EXIT_OWN_ERROR);
}
