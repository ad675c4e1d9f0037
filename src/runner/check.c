/* Check: START_TEST(name) defines the function name_fn, and name_ttest beside it. */
#include "runner/runner.h"

#include "base/text.h"

static bool recognises(Program *program)
{
    return program_mentions(program, "srunner_create");
}

static bool name_thread(const StoppedThread *stopped, TestName *ret_test)
{
    for (size_t i = stopped->stack->count; i-- > 0;) {
        const char *const function = stopped->stack->frames[i].function;
        if (!function || !ends_with(function, "_fn"))
            continue;
        AUTO_FREE char *name = copy_prefix(function, strlen(function) - strlen("_fn"));
        AUTO_FREE char *companion = format_text("%s_ttest", name);
        if (program_holds(stopped->program, ".strtab", companion, true))
            return name_in_program(stopped, take_text(&name), NAMED_BY_STACK, ret_test);
    }
    return false;
}

const Runner check_runner = {
    .name = "check",
    .needs_stack = true,
    .threads_inherit_name = true,
    .recognises = recognises,
    .name_thread = name_thread,
};
