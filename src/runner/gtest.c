/* GoogleTest: TEST(Suite, Name) defines Suite_Name_Test::TestBody. */
#include "runner/runner.h"

#include "base/text.h"

static bool recognises(Program *program)
{
    return program_mentions(program, "_ZN7testing14InitGoogleTest") ||
           program_mentions(program, "_ZN7testing8internal23MakeAndRegisterTestInfo");
}

/* Returns "Suite_Name" without namespaces or template arguments, or NULL. */
static char *joined_name(const char *function)
{
    const char *end = strstr(function, "_Test::TestBody");
    if (!end && strstr(function, ">::TestBody"))
        end = strstr(function, "_Test<");
    if (!end)
        return NULL;
    const char *start = end;
    while (start > function && !strchr(": <", start[-1]))
        start--;
    return copy_prefix(start, (size_t)(end - start));
}

/* Either half may hold underscores. Both are stored as strings, which shows where they meet. */
static void restore_dot(Program *program, char *name)
{
    for (char *split = strchr(name, '_'); split; split = strchr(split + 1, '_')) {
        *split = '\0';
        const bool fits = program_holds(program, ".rodata", name, true) &&
                          program_holds(program, ".rodata", split + 1, true);
        *split = fits ? '.' : '_';
        if (fits)
            return;
    }
}

static bool name_thread(const StoppedThread *stopped, TestName *ret_test)
{
    for (size_t i = stopped->stack->count; i-- > 0;) {
        const char *const function = stopped->stack->frames[i].function;
        char *const name = function ? joined_name(function) : NULL;
        if (name) {
            restore_dot(stopped->program, name);
            return name_in_program(stopped, name, NAMED_BY_STACK, ret_test);
        }
    }
    return false;
}

/* A stack does not tell a plain test from one that has a parameter or a type. */
static bool select_test(Rerun *rerun)
{
    const char *const name = rerun->test->name;
    const char *const dot = strchr(name, '.');
    if (dot)
        list_add_owned(&rerun->words, format_text("--gtest_filter=%s:*/%s/*:%.*s/*%s", name, name,
                                                  (int)(dot - name), name, dot));
    return dot != NULL;
}

const Runner gtest_runner = {
    .name = "gtest",
    .needs_stack = true,
    .recognises = recognises,
    .name_thread = name_thread,
    .rerun = {.select = select_test},
};
