#include "base/memory.h"
#include "policy_fixture.h"
#include "unit.h"

#include <string.h>
#include <unistd.h>

static const struct {
    const char *pattern;
    const char *path;
    bool is_covered;
} matches[] = {
    {"out", "repo/out/a/b", true},
    {"out/", "repo/out", true},
    {"out", "repo/output", false},
    {"./a/../out//", "repo/out/f", true},
    {"../home/x", "home/x", true},
    {"~", "home/x", true},
    {"~/.app/", "home/.app/f", true},
    {"\\~", "home/x", false},
    {"*.log", "repo/.a.log", true},
    {"*.log", "repo/d/a.log", false},
    {"*.log", "repo/a.log/inside", false},
    {"out*/", "repo/out1/inside", true},
    {"**/*.log", "repo/a.log", true},
    {"**/*.log", "repo/d/e/a.log", true},
    {"**/*.log", "home/a.log", false},
    {"a/**/z", "repo/a/z", true},
    {"a/**/z", "repo/a/z/b/z", true},
    {"a/**", "repo/a/b/c", true},
    {"a/**", "repo/a", false},
    {"caf?", "repo/café", true},
    {"caf?", "repo/caf\xe9", true},
    {"f[0-9]", "repo/f7", true},
    {"f[!0-9]", "repo/f7", false},
    {"f\\[0\\]", "repo/f[0]", true},
    {"f\\*", "repo/fx", false},
    {"*/f\\*", "repo/d/f*", true},
    {"*/f\\*", "repo/d/fx", false},
    {"A\\$B.class", "repo/A$B.class", true},
    {"caf\\xe9", "repo/caf\xe9", true},
    {"{id}", "repo/{id}", true},
};

START_TEST(an_allow_covers_what_its_pattern_says)
{
    add_rule(RULE_ALLOW, matches[_i].pattern);
    ck_assert_msg(allows(OP_CREATE, matches[_i].path) == matches[_i].is_covered, "%s against %s",
                  matches[_i].pattern, matches[_i].path);
}
END_TEST

static const struct {
    const char *pattern;
    const char *advice;
} refusals[] = {
    {"", "empty"},
    {"$HOME/x", "~/"},
    {"out-${USER}", "\\$"},
    {"~bob/x", "full path"},
    {"!keep", "deny"},
    {"build\\out", "separate directories with /"},
    {"out\\", "backslash"},
    {"*.{log,tmp}", "one rule for each"},
    {"**.log", "**/*.log"},
    {"f[0", "never closed"},
    {"*/../x", ".."},
    {"localhost:5432", "tcp:ADDRESS:PORT"},
    {"tcp:5432", "tcp:127.0.0.1:5432"},
    {"tcp:127.0.0.1:70000", "65535"},
    {"tcp:db.invalid:5432", "not an address"},
    {"tcp:::1:80", "[::1]"},
    {"pid:nginx", "pid:NUMBER"},
    {"unix:", "names nothing"},
};

START_TEST(a_doubtful_pattern_is_refused_with_advice)
{
    Error error = {0};
    ck_assert_int_eq(policy_add_rule(world.policy, RULE_ALLOW, refusals[_i].pattern, at("repo"),
                                     "f:3", NULL, &error),
                     -1);
    ck_assert_msg(strstr(error.message, "f:3: ") && strstr(error.message, refusals[_i].advice),
                  "%s", error.message);
}
END_TEST

START_TEST(the_anchor_is_no_glob)
{
    Error error;
    ck_assert_int_eq(
        policy_add_rule(world.policy, RULE_ALLOW, "*.log", at("[ab]"), NULL, NULL, &error), 0);
    ck_assert(allows(OP_CREATE, "[ab]/x.log"));
    ck_assert(!allows(OP_CREATE, "a/x.log"));
}
END_TEST

START_TEST(a_rule_on_a_link_holds_for_the_link_and_its_target)
{
    make("home/real/");
    ck_assert_int_eq(symlink("../home/real", "repo/link"), 0);
    add_rule(RULE_ALLOW, "link");
    ck_assert(allows(OP_CREATE, "home/real/f"));
    ck_assert(allows(OP_DELETE, "repo/link"));
    ck_assert(!allows(OP_CREATE, "home/f"));
}
END_TEST

static Suite *pattern_suite(void)
{
    Suite *const suite = suite_create("pattern");
    TCase *const tcase = add_world_case(suite, "pattern");
    tcase_add_loop_test(tcase, an_allow_covers_what_its_pattern_says, 0, COUNT_OF(matches));
    tcase_add_loop_test(tcase, a_doubtful_pattern_is_refused_with_advice, 0, COUNT_OF(refusals));
    tcase_add_test(tcase, the_anchor_is_no_glob);
    tcase_add_test(tcase, a_rule_on_a_link_holds_for_the_link_and_its_target);
    return suite;
}
REGISTER_SUITE(pattern_suite)
