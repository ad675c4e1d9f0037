#include "base/buffer.h"
#include "runner/cmake_script.h"
#include "unit.h"

/* A command is shown as its name, the number of its literal arguments, and each argument. */
static const struct {
    const char *script, *commands;
} cases[] = {
    {"# a(b)\nADD_TEST (a \"b c\")\nd()", "add_test 2<a><b c>d 0"},
    {"a([=[b]]${c}]=] [[\nd]] #[[ e\n]] f;g)", "a 4<b]]${c}><d><f><g>"},
    {"a(\"\\$\\{b} \\\"\\n\\;\" \"\" c\\ d)", "a 3<${b} \"\n\\;><><c d>"},
    {"a(b \"${c}\" d)", "a 1<b><${c}><d>"},
    {"if((a) OR b)\nc(d)", "if 3<a><OR><b>c 1<d>"},
    {"a(\"b\\", "a 1<b\\>"},
    {"a([==[b", "a 1<b>"},
    {"a", ""},
};

START_TEST(commands_are_read_as_cmake_reads_them)
{
    AUTO_BUFFER Buffer shown = {0};
    const char *text = cases[_i].script;
    for (CmakeCommand command; cmake_next_command(&text, &command); cmake_command_free(&command)) {
        buffer_printf(&shown, "%s %zu", command.name, command.literal_count);
        for (size_t i = 0; i < command.arguments.count; i++)
            buffer_printf(&shown, "<%s>", command.arguments.items[i]);
    }
    ck_assert_str_eq(buffer_text(&shown), cases[_i].commands);
}
END_TEST

static Suite *cmake_script_suite(void)
{
    Suite *const suite = suite_create("cmake_script");
    TCase *const tcase = tcase_create("cmake_script");
    tcase_add_loop_test(tcase, commands_are_read_as_cmake_reads_them, 0, COUNT_OF(cases));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(cmake_script_suite)
