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
    tcase_add_test(tcase, a_deny_beats_ownership_of_a_socket_but_not_of_a_process);
    tcase_add_test(tcase, the_c_librarys_sockets_need_no_preset);
    tcase_add_test(tcase, a_bind_answers_to_both_kinds_of_rule);
    return suite;
}
REGISTER_SUITE(targets_suite)
