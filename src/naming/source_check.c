/* Check: START_TEST(name) defines the function name_fn, and name_ttest beside it. */
#include "naming/source.h"

#include "base/text.h"

static bool recognises(Program *program)
{
    return program_mentions(program, "srunner_create");
}

static bool name_moment(const Moment *moment, TestName *ret_test)
{
    for (size_t i = moment->stack->count; i-- > 0;) {
        const char *const function = moment->stack->frames[i].function;
        if (!function || !ends_with(function, "_fn"))
            continue;
        AUTO_FREE char *name = copy_prefix(function, strlen(function) - strlen("_fn"));
        AUTO_FREE char *companion = format_text("%s_ttest", name);
        if (program_holds(moment->program, ".strtab", companion, true)) {
            *ret_test = (TestName){.name = take_text(&name),
                                   .named_by = NAMED_BY_STACK,
                                   .scope = copy_text(moment->program->path)};
            return true;
        }
    }
    return false;
}

const Source check_source = {
    .runner = "check",
    .needs_stack = true,
    .lends_to_threads = true,
    .recognises = recognises,
    .name_moment = name_moment,
};
