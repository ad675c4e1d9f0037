#include "analysis/accept.h"
#include "policy/config_line.h"
#include "policy/pattern.h"
#include "unit.h"

static const struct {
    const char *target;
    AcceptShape shape;
    const char *pattern;
} cases[] = {
    {"/home/me/.app/config.toml", ACCEPT_EXACTLY, "~/.app/config.toml"},
    {"/home/me/app/out", ACCEPT_TREE, "out/"},
    {"/srv/team/a", ACCEPT_UNKNOWN, "/srv/team/a"},
    {"/home/me/app/a[1]*?\\$x", ACCEPT_EXACTLY, "a\\[1\\]\\*\\?\\\\\\$x"},
    {"/home/me/a b", ACCEPT_EXACTLY, "\"~/a b\""},
    {"/home/me/a#b", ACCEPT_EXACTLY, "\"~/a#b\""},
    {"/home/me/\"\n\xff", ACCEPT_EXACTLY, "~/\\x22\\x0a\\xff"},
    {"/home/me/app/~", ACCEPT_TREE, "./~/"},
    {"/home/me/app/pid:1", ACCEPT_EXACTLY, "./pid:1"},
    {"/home/me/run.Ab3xYz.log", ACCEPT_UNIQUE_FILE, "~/run.*.log"},
    {"/home/me/app/tmpab12_d34", ACCEPT_UNIQUE_TREE, "tmp*/"},
    {"/home/me/.myproject", ACCEPT_UNIQUE_TREE, "~/.myproject/"},
    {"/home/me/app/.git/index.lock", ACCEPT_UNIQUE_FILE, ".git/index.lock"},
    {"udp:[::1]:53", ACCEPT_UNKNOWN, "udp:[::1]:53"},
    {"unix:/home/me/a.sock", ACCEPT_UNKNOWN, "unix:~/a.sock"},
    {"/home/me", ACCEPT_TREE, NULL},
    {"/home/me/app", ACCEPT_EXACTLY, NULL},
    {"/home/me/.config", ACCEPT_TREE, NULL},
    {"/", ACCEPT_UNKNOWN, NULL},
    {"/etc", ACCEPT_TREE, NULL},
    {"pid:812", ACCEPT_UNKNOWN, NULL},
};

START_TEST(suggests_the_narrowest_pattern)
{
    char root[] = "/home/me/app";
    char home[] = "/home/me";
    AUTO_FREE char *pattern = accept_pattern(&(RunDirectories){.root = root, .home = home},
                                             cases[_i].target, cases[_i].shape);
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
        accept_pattern(&(RunDirectories){.root = root, .home = home}, target, ACCEPT_EXACTLY);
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
