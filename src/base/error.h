/* Errors that say which stage failed, doing what, to what. */
#pragma once

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* The statuses that unscathed gives of its own accord. */
enum {
    EXIT_INCOMPLETE = 122,
    EXIT_ESCAPED = 123,
    EXIT_TIMED_OUT = 124,
    EXIT_OWN_ERROR = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

typedef enum {
    STAGE_USAGE,
    STAGE_POLICY,
    STAGE_SET_UP,
    STAGE_TRACE,
    STAGE_RECORD,
    STAGE_CLEAN_UP,
} Stage;

const char *stage_name(Stage stage);

typedef struct {
    Stage stage;
    char message[2048];
} Error;

/* Describes a failure in `error`. */
void error_describe(Error *error, Stage stage, const char *format, ...) PRINTF_LIKE(3);

/* The same, followed by the text of the errno value `code`, whatever its sign. */
void error_describe_errno(Error *error, Stage stage, int code, const char *format, ...)
    PRINTF_LIKE(4);

/* For `return FAIL(...)`: a function that takes an Error returns -1 once it has filled it in. */
#define FAIL(...) (error_describe(__VA_ARGS__), -1)
#define FAIL_ERRNO(...) (error_describe_errno(__VA_ARGS__), -1)

/* Puts a place, such as a file and line, in front of the message. */
void error_locate(Error *error, Stage stage, const char *place);

/* Sets the one function that `fatal` calls before it exits, or none if NULL. */
void fatal_set_handler(void (*handler)(void *context), void *context);

/* For failures that no caller could handle, such as running out of memory. */
_Noreturn void fatal(const char *message);
