#include "base/file.h"
#include "base/pathname.h"
#include "cli/config_file.h"
#include "cli/context.h"
#include "policy/config_text.h"
#include "policy_fixture.h"
#include "unit.h"

#include <string.h>
#include <unistd.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static int load(const char *bytes, size_t size, Choices *choices, Error *error)
{
    AUTO_CLOSE int fd = open("conf", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ck_assert_int_ge(write_all(fd, bytes, size), 0);
    return config_load(&(ConfigFile){"conf", "conf", true}, choices, error);
}

static const struct {
    const char *bytes;
    size_t size;
    const char *value;
    const char *origin;
} forms[] = {
    {BYTES("allow x"), "x", "conf:1"},
    {BYTES("\ufeff# c\r\n\r\n\tallow\tx  # why\r\n"), "x", "conf:3"},
    {BYTES("# c\rallow x\r"), "x", "conf:2"},
    {BYTES("ALLOW = x\n"), "x", "conf:1"},
    {BYTES("--allow=x\n"), "x", "conf:1"},
    {BYTES("allow\u00a0x\u00a0\n"), "x", "conf:1"},
    {BYTES("allow 'a b'\n"), "a b", "conf:1"},
    {BYTES("allow \u201ca b\u201d\n"), "a b", "conf:1"},
    {BYTES("allow \"a #\\\"\\*\" # why\n"), "a #\\\"\\*", "conf:1"},
    {BYTES("allow it's\n"), "it's", "conf:1"},
    {BYTES("# caf\xe9\nallow x\n"), "x", "conf:2"},
    {BYTES("\xff\xfe\n\0a\0l\0l\0o\0w\0 \0\xe9\0"), "é", "conf:2"},
    {BYTES("\xfe\xff\0a\0l\0l\0o\0w\0 \0x"), "x", "conf:1"},
};

START_TEST(a_file_is_read_as_people_save_it)
{
    Choices choices = {0};
    Error error = {0};
    ck_assert_msg(load(forms[_i].bytes, forms[_i].size, &choices, &error) == 0, "%s",
                  error.message);
    ck_assert_uint_eq(choices.count, 1);
    ck_assert_int_eq(choices.items[0].option, OPTION_ALLOW);
    ck_assert_str_eq(choices.items[0].value, forms[_i].value);
    ck_assert_str_eq(choices.items[0].origin, forms[_i].origin);
    choices_free(&choices);
}
END_TEST

static const struct {
    const char *lines;
    const char *tests;
} headings[] = {
    {"\ufeff[Test a]\r", "a"},
    {"\t[ TEST\u00a0a.js\u00a0>\tsaves  it ] # see [1]", "a.js > saves it"},
    {"[test a.py::x[1]]# why", "a.py::x[1]"},
    {"[test x[a] # b]", "x[a] # b"},
    {"[test A#b]", "A#b"},
    {"[test \"a ] b\"] # \"c\"]", "a ] b"},
    {"[test \u201ca\u201d]", "a"},
    {"[test 'a' is kept]", "'a' is kept"},
    {"[test a]\n[test b]", "b"},
    {"[test a]\n[ All ] # again", NULL},
};

START_TEST(a_heading_is_read_as_people_write_it)
{
    Choices choices = {0};
    Error error = {0};
    AUTO_FREE char *text = format_text("%s\nallow x\n", headings[_i].lines);
    ck_assert_msg(load(text, strlen(text), &choices, &error) == 0, "%s", error.message);
    ck_assert_uint_eq(choices.count, 1);
    ck_assert_pstr_eq(choices.items[0].tests, headings[_i].tests);
    choices_free(&choices);
}
END_TEST

static const struct {
    const char *bytes;
    size_t size;
    const char *advice;
} faults[] = {
    {BYTES("\nalow x"), "did you mean 'allow'"},
    {BYTES("\nallow: x"), "did you mean 'allow'"},
    {BYTES("\n[rules]"), "as in 'allow build/'"},
    {BYTES("\n[test]"), "names no test"},
    {BYTES("\n[tests a]"), "write [test NAME]"},
    {BYTES("\n[test a[1]"), "pair up"},
    {BYTES("\n[test a] allow x"), "line of its own"},
    {BYTES("\n[test caf\xe9]"), "not UTF-8"},
    {BYTES("[test a]\ntimeout 5"), "put [all] before it"},
    {BYTES("\nallow"), "allow PATTERN"},
    {BYTES("\nallow \"\""), "allow PATTERN"},
    {BYTES("\nallow a b"), "double quotes"},
    {BYTES("\nallow a#b"), "could start a comment"},
    {BYTES("\nallow a,"), "ends in ','"},
    {BYTES("\nallow \"a"), "never closed"},
    {BYTES("\nallow \"a\" \"b\""), "one 'allow' a line"},
    {BYTES("\nallow = [\"a\"]"), "list"},
    {BYTES("\nallow caf\xe9"), "not UTF-8"},
    {BYTES("\na\0l\0"), "NUL"},
    {BYTES("\nstrict-temp false"), "leave the line out"},
    {BYTES("\nstore x"), "came with the checkout"},
    {BYTES("\n-o x"), "came with the checkout"},
    {BYTES("\nroot x"), "--root on the command line"},
};

START_TEST(a_doubtful_line_is_refused_with_its_number_and_advice)
{
    Choices choices = {0};
    Error error = {0};
    ck_assert_int_eq(load(faults[_i].bytes, faults[_i].size, &choices, &error), -1);
    ck_assert_msg(strstr(error.message, "conf:2: ") && strstr(error.message, faults[_i].advice),
                  "%s", error.message);
}
END_TEST

START_TEST(the_limits_are_stated)
{
    const size_t size = ((size_t)CONFIG_MOST_MEBIBYTES << 20) + 1;
    AUTO_FREE char *text = memset(allocate_zeroed(size, 1), '#', size);
    Choices choices = {0};
    Error error = {0};
    ck_assert_int_eq(load(text, CONFIG_LONGEST_LINE, &choices, &error), 0);
    ck_assert_int_eq(load(text, CONFIG_LONGEST_LINE + 1, &choices, &error), -1);
    ck_assert_ptr_nonnull(strstr(error.message, "16384 bytes"));
    ck_assert_int_eq(load(text, size, &choices, &error), -1);
    ck_assert_ptr_nonnull(strstr(error.message, "4 MiB"));
}
END_TEST

START_TEST(flags_add_to_the_file_and_each_has_its_own_anchor)
{
    make("repo/.git/");
    make("repo/sub/");
    make_with_text("repo/unscathed.conf", "allow a\ntimeout 1\n");
    ck_assert_int_eq(chdir("repo/sub"), 0);
    Choices flags = {0};
    choices_add(&flags, OPTION_ALLOW, "b", NULL);
    choices_add(&flags, OPTION_TIMEOUT, "2", NULL);
    Context context = {0};
    Error error;
    ck_assert_int_eq(context_open_project(&context, &flags, &error), 0);
    ck_assert_str_eq(context.root, at("repo"));
    ck_assert_str_eq(choices_last(&context.choices, OPTION_TIMEOUT)->value, "2");
    policy_free(world.policy);
    world.policy = context_make_policy(&context, NULL, &error);
    ck_assert_str_eq(verdict_on(OP_CREATE, "repo/a").rule, "allow a (unscathed.conf:1)");
    ck_assert(allows(OP_CREATE, "repo/sub/b") && !allows(OP_CREATE, "repo/b"));
    context_free(&context);
    choices_free(&flags);
}
END_TEST

START_TEST(only_a_file_outside_the_checkout_may_set_the_store)
{
    make_with_text("home/my.conf", "store runs\n");
    ck_assert_int_eq(symlink("../home/my.conf", "repo/unscathed.conf"), 0);
    Choices flags = {0};
    choices_add(&flags, OPTION_ROOT, "repo", NULL);
    Context linked = {0};
    Context named = {0};
    Error error;
    ck_assert_int_eq(context_open_project(&linked, &flags, &error), -1);
    choices_add(&flags, OPTION_CONFIG, "home/my.conf", NULL);
    ck_assert_int_eq(context_open_project(&named, &flags, &error), 0);
    ck_assert_str_eq(named.store, at("home/runs"));
    context_free(&linked);
    context_free(&named);
    choices_free(&flags);
}
END_TEST

static Suite *config_suite(void)
{
    Suite *const suite = suite_create("config");
    TCase *const tcase = add_world_case(suite, "config");
    tcase_add_loop_test(tcase, a_heading_is_read_as_people_write_it, 0, COUNT_OF(headings));
    tcase_add_loop_test(tcase, a_file_is_read_as_people_save_it, 0, COUNT_OF(forms));
    tcase_add_loop_test(tcase, a_doubtful_line_is_refused_with_its_number_and_advice, 0,
                        COUNT_OF(faults));
    tcase_add_test(tcase, the_limits_are_stated);
    tcase_add_test(tcase, flags_add_to_the_file_and_each_has_its_own_anchor);
    tcase_add_test(tcase, only_a_file_outside_the_checkout_may_set_the_store);
    return suite;
}
REGISTER_SUITE(config_suite)
