/* cmocka: the function that the library itself called. */
#include "runner/runner.h"

#include "base/text.h"

static bool recognises(Program *program)
{
    return program_mentions(program, "_cmocka_run_group_tests");
}

static bool is_library(const Frame *frame)
{
    return (frame->module && strstr(frame->module, "libcmocka")) ||
           (frame->function && strstr(frame->function, "cmocka_run_"));
}

static bool name_thread(const StoppedThread *stopped, TestName *ret_test)
{
    const Stack *const stack = stopped->stack;
    size_t depth = stack->count;
    while (depth > 0 && !is_library(&stack->frames[depth - 1]))
        depth--;
    while (depth > 0 && is_library(&stack->frames[depth - 1]))
        depth--;
    const Frame *const frame = depth > 0 ? &stack->frames[depth - 1] : NULL;
    /* A test's name is stored as a string. A fixture's is not, nor that of a helper that it jumps
     * to. */
    if (!frame || !frame->function || !same_optional(frame->module, stopped->program->path) ||
        !program_holds(stopped->program, ".rodata", frame->function, true))
        return false;
    return name_in_program(stopped, copy_text(frame->function), NAMED_BY_STACK, ret_test);
}

const Runner cmocka_runner = {
    .name = "cmocka", .needs_stack = true, .recognises = recognises, .name_thread = name_thread};
