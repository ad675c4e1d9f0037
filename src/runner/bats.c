/* bats runs each test as "bats-exec-test [OPTION]... FILE FUNCTION NUMBER...". */
#include "runner/runner.h"

#include "base/text.h"

#include <ctype.h>

/* A description becomes "test_" and its text, with "_" for a blank and "-XX" for other signs. */
static char *decode_description(const char *function)
{
    const char *at = after_prefix(function, "test_");
    if (!at)
        return copy_text(function);
    Buffer text = {0};
    for (; *at; at++) {
        if (*at == '-' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            buffer_append_byte(&text, (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16));
            at += 2;
        } else {
            buffer_append(&text, *at == '_' ? " " : at, 1);
        }
    }
    return buffer_take(&text);
}

static bool name_invocation(const Invocation *invocation, TestName *ret_test)
{
    char *const *const words = invocation->argv->items;
    const size_t script = invocation_find(invocation, "bats-exec-test", 3);
    if (script == NOT_AMONG_ARGUMENTS)
        return false;
    size_t function = invocation->argv->count - 1;
    while (function > script && words[function][strspn(words[function], "0123456789")] == '\0')
        function--;
    if (function < script + 2)
        return false;
    *ret_test = (TestName){.name = decode_description(words[function]),
                           .named_by = NAMED_BY_ARGV,
                           .scope = invocation_path(invocation, words[function - 1])};
    return true;
}

static bool select_test(Rerun *rerun)
{
    if (!rerun->test->scope)
        return false;
    rerun_add_pattern(rerun, "--filter", rerun->test->name, NULL);
    rerun_add_path(rerun, rerun->test->scope);
    return true;
}

const Runner bats_runner = {
    .name = "bats",
    .name_invocation = name_invocation,
    .rerun = {.programs = "bats", .usual = "bats", .select = select_test},
};
