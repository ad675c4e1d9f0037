#include "base/buffer.h"
#include "cli/choices.h"
#include "cli/commands.h"
#include "unit.h"

#include <string.h>

/* Returns the options, a bar and the operands; or the error. */
static char *parse(const char *line)
{
    AUTO_LIST StringList words = {0};
    list_add_split(&words, line, " ");
    Error error;
    Arguments arguments = {0};
    Buffer result = {0};
    const Subcommand *const command = subcommand_named(words.items[0], &error);
    if (!command || arguments_parse(command, words.items + 1, &arguments, &error) < 0) {
        arguments_free(&arguments);
        return copy_text(error.message);
    }
    for (size_t i = 0; i < arguments.flags.count; i++) {
        const Choice *const flag = &arguments.flags.items[i];
        buffer_printf(&result, "%s(%s) ", options[flag->option].name,
                      flag->value ? flag->value : "");
    }
    buffer_append_byte(&result, '|');
    for (size_t i = 0; i < arguments.operands.count; i++)
        buffer_printf(&result, " %s", arguments.operands.items[i]);
    arguments_free(&arguments);
    return buffer_take(&result);
}

static const struct {
    const char *line;
    const char *result;
} lines[] = {
    {"audit --allow a --deny=b -- make --all", "allow(a) deny(b) | make --all"},
    {"audit -qoout.json sh -c x -- y", "quiet() output(out.json) | sh -c x -- y"},
    {"audit -o - true", "output(-) | true"},
    {"report run --all", "all() | run"},
    {"explain -- --odd", "| --odd"},
    {"audit --alow x", "audit has no option '--alow'; did you mean '--allow'?"},
    {"audit --all x", "audit has no option '--all'; see 'unscathed audit --help'"},
    {"audit --allow= x", "the value of --allow is empty; write --allow PATTERN"},
    {"audit --allow -- x", "the value of --allow is missing; write --allow PATTERN"},
    {"audit -o", "the value of --output is missing; write --output FILE"},
    {"audit -output x", "'-output' needs two dashes; write --output"},
    {"audit --strict-temp=no", "--strict-temp takes no value; leave out '=no'"},
    {"adit", "there is no command 'adit'; did you mean 'audit'?"},
};

START_TEST(a_command_line_is_read_or_refused)
{
    AUTO_FREE char *result = parse(lines[_i].line);
    ck_assert_str_eq(result, lines[_i].result);
}
END_TEST

static const struct {
    const char *text;
    Nanoseconds timeout; /* -1 if it is refused */
} timeouts[] = {
    {"600", 600 * SECOND}, {"0.5s", SECOND / 2}, {"0", 0},    {"soon", -1},  {"-1", -1},
    {"1,5", -1},           {"5m", -1},           {"nan", -1}, {"1.2.3", -1}, {"99999999999", -1},
};

START_TEST(a_timeout_is_a_number_of_seconds)
{
    Choices choices = {0};
    choices_add(&choices, OPTION_TIMEOUT, "1", NULL);
    choices_add(&choices, OPTION_TIMEOUT, timeouts[_i].text, NULL);
    Nanoseconds timeout = 0;
    Error error;
    const int result = read_seconds(&choices, OPTION_TIMEOUT, &timeout, &error);
    ck_assert_int_eq(result < 0 ? -1 : timeout, timeouts[_i].timeout);
    choices_free(&choices);
}
END_TEST

static Suite *arguments_suite(void)
{
    Suite *const suite = suite_create("arguments");
    TCase *const tcase = tcase_create("arguments");
    tcase_add_loop_test(tcase, a_command_line_is_read_or_refused, 0, COUNT_OF(lines));
    tcase_add_loop_test(tcase, a_timeout_is_a_number_of_seconds, 0, COUNT_OF(timeouts));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(arguments_suite)
