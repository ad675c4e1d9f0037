/* Targets here are only text: nothing is connected to or signalled. */
#include "base/memory.h"
#include "policy/target.h"
#include "policy_fixture.h"
#include "unit.h"

static bool reaches(const char *target, Owner owner)
{
    const Effect effect = {
        .op = OP_CONNECT, .kind = target_kind_of(target), .owner = owner, .target = (char *)target};
    return policy_judge(world.policy, &effect, NULL, &world.actor).ruling == RULING_ALLOWED;
}

static const struct {
    const char *pattern;
    const char *target;
    bool matches;
} cases[] = {
    {"tcp:127.0.0.1:5432", "tcp:127.0.0.1:5432", true},
    {"tcp:127.0.0.1:5432", "udp:127.0.0.1:5432", false},
    {"tcp:127.0.0.1:543", "tcp:127.0.0.1:5432", false},
    {"TCP:localhost:80", "tcp:127.0.0.1:80", true},
    {"tcp:localhost:*", "tcp:[::1]:80", true},
    {"tcp:[0:0::1]:80", "tcp:[::1]:80", true},
    {"tcp:\\[::1\\]:80", "tcp:[::1]:80", true},
    {"tcp:[::1]:*", "tcp:1:80", false},
    {"udp:*:53", "udp:[::1]:53", true},
    {"tcp:127.*:80", "tcp:127.0.0.2:80", true},
    {"ip:localhost", "ip:127.0.0.1", true},
    {"ip:localhost", "ip:127.0.0.1:0", true},
    {"ip:[::1]", "ip:[::1]:58", true},
    {"ip:127.0.0.1:0", "ip:127.0.0.1:0", true},
    {"ip:127.0.0.1", "ip:127.0.0.10:0", false},
    {"tcp:10.0.0.0/8:*", "tcp:10.255.255.255:1", true},
    {"tcp:10.0.0.0/8:*", "tcp:11.0.0.0:1", false},
    {"tcp:10.0.0.0/8:*", "udp:10.0.0.1:1", false},
    {"udp:172.16.0.0/12:53", "udp:172.31.0.1:53", true},
    {"udp:172.16.0.0/12:53", "udp:172.32.0.1:53", false},
    {"udp:172.16.0.0/12:53", "udp:172.16.0.1:530", false},
    {"tcp:10.0.0.7/32:8*", "tcp:10.0.0.7:80", true},
    {"tcp:0.0.0.0/0:*", "tcp:192.0.2.1:80", true},
    {"tcp:0.0.0.0/0:*", "tcp:[::1]:80", false},
    {"tcp:[::/0]:*", "tcp:[::1]:80", true},
    {"tcp:[::/0]:*", "tcp:192.0.2.1:80", false},
    {"tcp:[fc00::/7]:443", "tcp:[fd12::1]:443", true},
    {"tcp:[FD00::]/8:443", "tcp:[fd12::1]:443", true},
    {"tcp:[fd00::/8]:443", "tcp:[fc12::1]:443", false},
    {"tcp:[::ffff:10.0.0.0/104]:*", "tcp:10.1.2.3:80", true},
    {"ip:10.0.0.0/8", "ip:10.1.2.3:0", true},
    {"ip:[fd00::]/8", "ip:[fd00::1]:58", true},
    {"ip:[fd00::/8]", "ip:[fe00::1]:58", false},
    {"unix:@app-*", "unix:@app-7", true},
    {"unix:@app-?", "unix:@app-7", false},
    {"unix:/none/", "unix:/none/d/s", true},
    {"/none/", "unix:/none/s", false},
    {"pid:*", "pid:7", true},
    {"system:mount", "system:mount", true},
    {"system:mount", "system:clock", false},
};

START_TEST(a_target_rule_matches_by_spelling)
{
    ck_assert(!reaches(cases[_i].target, OWNER_OUTSIDE));
    add_rule(RULE_ALLOW, cases[_i].pattern);
    ck_assert_msg(reaches(cases[_i].target, OWNER_OUTSIDE) == cases[_i].matches, "%s against %s",
                  cases[_i].pattern, cases[_i].target);
}
END_TEST

static const struct {
    const char *pattern;
    const char *advice;
} bad_ranges[] = {
    {"tcp:10.0.0.0/33:*", "0 to 32, not '33'"}, {"tcp:10.0.0.0/:*", "0 to 32, not ''"},
    {"tcp:10.0.0.0/-1:*", "0 to 32"},           {"tcp:10.0.0.0/4294967304:*", "0 to 32"},
    {"ip:10.0.0.0/255.0.0.0", "0 to 32"},       {"udp:[fd00::/129]:53", "0 to 128"},
    {"tcp:10.1.2.3/8:*", "write 10.0.0.0/8"},   {"tcp:[fd00::1]/8:*", "write [fd00::/8]"},
    {"tcp:10.0.0.0/8", "ADDRESS:PORT"},         {"tcp:10/8:*", "whole address"},
    {"tcp:10.*/8:*", "whole address"},          {"tcp:localhost/8:*", "whole address"},
    {"tcp:fd00::/8:*", "[fd00::/8]"},           {"ip:[fd00::/8", "[fd00::/8]"},
};

START_TEST(a_bad_range_is_refused_with_advice)
{
    Error error = {0};
    ck_assert_int_eq(policy_add_rule(world.policy, RULE_DENY, bad_ranges[_i].pattern, at("repo"),
                                     NULL, NULL, &error),
                     -1);
    ck_assert_msg(strstr(error.message, bad_ranges[_i].advice), "%s", error.message);
}
END_TEST

static const struct {
    const char *glob;
    const char *test;
    bool matches;
} names[] = {
    {"a.py::test_x[1]", "a.py::test_x[1]", true},
    {"a.py::test_x[1]", "a.py::test_x1", false},
    {"a.py::test_x\\[*\\]", "a.py::test_x[1]", true},
    {"a.py::test_x", "a.py::test_x[1]", false},
    {"tests/*", "tests/a/b.py::test_x", true},
    {"is it?", "is its", false},
    {"2 \\* 3", "2 x 3", false},
    {"2 \\* 3", "2 * 3", true},
    {"App\\Tests\\A::*", "App\\Tests\\A::testIt", true},
    {"a.js > costs $5 {a,b}", "a.js >  costs\u00a0$5 {a,b}", true},
    {"*", NULL, false},
};

START_TEST(a_section_matches_by_name)
{
    Error error = {0};
    const char *const globs[] = {"first", names[_i].glob};
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        ck_assert_int_eq(
            policy_add_rule(world.policy, RULE_ALLOW, "pid:7", at("repo"), "f:2", globs[i], &error),
            0);
    world.actor.test = names[_i].test;
    ck_assert(reaches("pid:7", OWNER_OUTSIDE) == names[_i].matches);
}
END_TEST

START_TEST(a_deny_beats_ownership_of_a_socket_but_not_of_a_process)
{
    ck_assert(reaches("tcp:127.0.0.1:80", OWNER_NOBODY));
    add_rule(RULE_ALLOW, "tcp:127.0.0.1:80");
    add_rule(RULE_DENY, "tcp:*");
    add_rule(RULE_DENY, "pid:*");
    ck_assert(!reaches("tcp:127.0.0.1:80", OWNER_RUN));
    ck_assert(reaches("pid:7", OWNER_RUN));
}
END_TEST

START_TEST(the_c_librarys_sockets_need_no_preset)
{
    policy_drop_automatic_presets(world.policy);
    ck_assert(reaches("unix:/run/systemd/userdb/io.systemd.DynamicUser", OWNER_OUTSIDE));
    ck_assert(reaches("unix:/run/systemd/journal/dev-log", OWNER_OUTSIDE));
    ck_assert(!reaches("unix:/run/systemd/private", OWNER_OUTSIDE));
}
END_TEST

static bool binds(const char *path)
{
    Effect effect = effect_on(OP_BIND, path);
    AUTO_FREE char *target = format_text("unix:%s", effect.target);
    effect.target = target;
    return policy_judge(world.policy, &effect, NULL, &world.actor).ruling == RULING_ALLOWED;
}

START_TEST(a_bind_answers_to_both_kinds_of_rule)
{
    policy_make_temp_strict(world.policy);
    add_rule(RULE_ALLOW, "out/");
    add_rule(RULE_DENY, "unix:out/no.sock");
    add_rule(RULE_ALLOW, "unix:~/*.sock");
    add_rule(RULE_DENY, "~/no.sock");
    ck_assert(binds("repo/out/a.sock") && binds("home/a.sock"));
    ck_assert(!binds("repo/out/no.sock") && !binds("home/no.sock") && !binds("repo/a.sock"));
    ck_assert(is_in_writable_tree("home/a.sock"));
}
END_TEST

static Suite *targets_suite(void)
{
    Suite *const suite = suite_create("targets");
    TCase *const tcase = add_world_case(suite, "targets");
    tcase_add_loop_test(tcase, a_target_rule_matches_by_spelling, 0, COUNT_OF(cases));
    tcase_add_loop_test(tcase, a_bad_range_is_refused_with_advice, 0, COUNT_OF(bad_ranges));
    tcase_add_loop_test(tcase, a_section_matches_by_name, 0, COUNT_OF(names));
    tcase_add_test(tcase, a_deny_beats_ownership_of_a_socket_but_not_of_a_process);
    tcase_add_test(tcase, the_c_librarys_sockets_need_no_preset);
    tcase_add_test(tcase, a_bind_answers_to_both_kinds_of_rule);
    return suite;
}
REGISTER_SUITE(targets_suite)
