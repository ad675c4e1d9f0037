/* Who made an effect: the test, and the code. */
#pragma once

#include <stddef.h>

typedef enum {
    NAMED_BY_NOTHING,
    NAMED_BY_MARKER,
    NAMED_BY_ENVIRONMENT,
    NAMED_BY_THREAD,
    NAMED_BY_STACK,
    NAMED_BY_ARGV,
    NAMED_BY_COUNT,
} NamedBy;

typedef struct {
    char *name; /* NULL when unknown, and then the rest means nothing */
    NamedBy named_by;
    const char *runner; /* such as "pytest", or NULL; `test_name_free` takes it for a constant */
    const char *phase;  /* such as "setup"; likewise */
    char *scope;        /* the file, package or program that holds it, if the name does not say */
} TestName;

void test_name_copy(const TestName *test, TestName *ret_copy);
void test_name_free(TestName *test);

/* What is unknown is NULL, or line 0. */
typedef struct {
    char *function;
    char *module;
    char *file;
    unsigned line;
    char *unknown;
} Frame;

void frame_copy(const Frame *frame, Frame *ret_copy);
void frame_free(Frame *frame);

/* Innermost frame first. */
typedef struct {
    Frame *frames;
    size_t count;
} Stack;

void stack_free(Stack *stack);
