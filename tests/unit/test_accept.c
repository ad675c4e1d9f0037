#include "analysis/accept.h"
#include "policy/config_line.h"
#include "policy/pattern.h"
#include "unit.h"

static const struct {
    const char *target;
    const char *name_glob;
    bool is_tree;
    const char *pattern;
} cases[] = {
    {"/home/me/.app/config.toml", NULL, false, "~/.app/config.toml"},
    {"/home/me/app/out", NULL, true, "out/"},
    {"/srv/team/a", NULL, false, "/srv/team/a"},
    {"/home/me/app/a[1]*?\\$x", NULL, false, "a\\[1\\]\\*\\?\\\\\\$x"},
    {"/home/me/a b", NULL, false, "\"~/a b\""},
    {"/home/me/a#b", NULL, false, "\"~/a#b\""},
    {"/home/me/\"\n\xff", NULL, false, "~/\\x22\\x0a\\xff"},
    {"/home/me/app/~", NULL, true, "./~/"},
    {"/home/me/app/pid:1", NULL, false, "./pid:1"},
    {"/home/me/run$.Ab3xYz.log", "run$.*.log", false, "~/run\\$.*.log"},
    {"/home/me/app/tmpab12_d34", "tmp*", true, "tmp*/"},
    {"/home/me/app/123", "[0-9]*", false, "./[0-9]*"},
    {"udp:[::1]:53", NULL, false, "udp:[::1]:53"},
    {"unix:/home/me/a.sock", NULL, false, "unix:~/a.sock"},
    {"/home/me", NULL, true, NULL},
    {"/home/me/app", NULL, false, NULL},
    {"/home/me/.config", NULL, true, NULL},
    {"/", NULL, false, NULL},
    {"/etc", NULL, true, NULL},
    {"pid:812", NULL, false, NULL},
};

START_TEST(suggests_the_narrowest_pattern)
{
    char root[] = "/home/me/app";
    char home[] = "/home/me";
    AUTO_FREE char *pattern =
        accept_pattern(&(RunDirectories){.root = root, .home = home}, cases[_i].target,
                       cases[_i].name_glob, cases[_i].is_tree);
    ck_assert_pstr_eq(pattern, cases[_i].pattern);
}
END_TEST

static const char odd_bytes[] = "\t\n\x1b !\"#$'*-:=?[\\]{~\x7f\xff";

START_TEST(the_config_file_reads_a_suggestion_as_it_was_meant)
{
    char root[] = "/absent/me/app";
    char home[] = "/absent/me";
    const char byte = odd_bytes[_i];
    AUTO_FREE char *target = format_text("%s/%ca%cb%c", root, byte, byte, byte);
    AUTO_FREE char *neighbour = format_text("%s/%ca%cb%c", root, byte, 'x', byte);
    AUTO_FREE char *suggestion =
        accept_pattern(&(RunDirectories){.root = root, .home = home}, target, NULL, false);
    AUTO_FREE char *rest = format_text(" %s", suggestion);
    AUTO_FREE char *value = NULL;
    Pattern pattern;
    Error error;
    ck_assert_msg(config_line_value("allow", rest, &value, &error) == 0 &&
                      pattern_parse(value, (Anchor){root, home}, &pattern, &error) == 0,
                  "%s", error.message);
    ck_assert_msg(pattern_match(&pattern, target).covers, "%s", suggestion);
    ck_assert_msg(!pattern_match(&pattern, neighbour).covers, "%s", suggestion);
    pattern_free(&pattern);
}
END_TEST

Suite *accept_suite(void)
{
    Suite *const suite = suite_create("accept");
    TCase *const tcase = tcase_create("accept");
    tcase_add_loop_test(tcase, suggests_the_narrowest_pattern, 0, COUNT_OF(cases));
    tcase_add_loop_test(tcase, the_config_file_reads_a_suggestion_as_it_was_meant, 0,
                        sizeof odd_bytes - 1);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(accept_suite)
