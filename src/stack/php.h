/* PHP's calls and objects, for a runner that reads more than frames. */
#pragma once

#include "stack/interpreter.h"

#define PHP_PROGRAMS "php php[0-9]* php-cgi* phpdbg* zts-php php-zts"

typedef struct PhpLayout PhpLayout;

/* `layout` is what `runtime_layout` gives for `php_interpreter`. */
typedef struct {
    PhpLayout *layout;
    MemoryReader *reader;
} Php;

/* A running function. The numbers are addresses in the tracee. */
typedef struct {
    uint64_t frame;
    uint64_t function;
    uint64_t declaring_class; /* these two are 0 where there is none */
    uint64_t object;
    size_t depth;
} PhpCall;

/* Goes from a zeroed call to the thread's innermost, and from any other to its caller. */
bool php_next_call(const Php *php, const Tracee *tracee, PhpCall *call);

/* Each text is NULL if there is none, or if it cannot be read. */
char *php_function_name(const Php *php, uint64_t function);
char *php_class_name(const Php *php, uint64_t class_entry);
char *php_class_file(const Php *php, uint64_t class_entry);

uint64_t php_class_of(const Php *php, uint64_t object);

typedef enum {
    PHP_OTHER,
    PHP_INTEGER,
    PHP_STRING,
    PHP_ARRAY,
} PhpType;

typedef struct {
    PhpType type;
    int64_t number; /* an integer, or the length of an array */
    char *text;     /* a string, which the caller frees */
} PhpValue;

/* A property of the call's object, as the class that declares the function sees it. */
PhpValue php_property(const Php *php, const PhpCall *call, const char *name);
