#include "base/memory.h"
#include "policy_fixture.h"
#include "unit.h"

#include <errno.h>

START_TEST(a_verdict_names_its_rule)
{
    Error error;
    ck_assert_int_eq(
        policy_add_rule(world.policy, RULE_DENY, "a/", at("repo"), "f:2", NULL, &error), 0);
    add_rule(RULE_ALLOW, "b/");
    ck_assert_str_eq(verdict_on(OP_CREATE, "repo/a/x").rule, "deny a/ (f:2)");
    ck_assert(verdict_on(OP_CREATE, "repo/a/x").is_denied);
    ck_assert_str_eq(verdict_on(OP_CREATE, "repo/b/x").rule, "--allow b/");
    ck_assert_str_eq(verdict_on(OP_CREATE, "repo/c").rule, "default");
    ck_assert(!verdict_on(OP_CREATE, "repo/c").is_denied);
}
END_TEST

START_TEST(only_a_literal_allow_strictly_below_beats_a_deny)
{
    add_rule(RULE_DENY, "**/golden");
    add_rule(RULE_ALLOW, "golden");
    add_rule(RULE_ALLOW, "golden/*.new");
    add_rule(RULE_ALLOW, "golden/out");
    ck_assert(!allows(OP_CREATE, "repo/golden/a"));
    ck_assert(!allows(OP_CREATE, "repo/golden/a.new"));
    ck_assert(!allows(OP_MKDIR, "repo/golden/__pycache__"));
    ck_assert(allows(OP_CREATE, "repo/golden/out/a"));
    ck_assert(!allows(OP_CREATE, "repo/golden/out/golden/a"));
}
END_TEST

START_TEST(each_of_many_rules_is_found)
{
    for (int i = 0; i < 10000; i++) {
        AUTO_FREE char *pattern = format_text("d%d/*.log", i);
        add_rule(RULE_ALLOW, pattern);
    }
    ck_assert_str_eq(verdict_on(OP_CREATE, "repo/d7341/a.log").rule, "--allow d7341/*.log");
    ck_assert(!allows(OP_CREATE, "repo/d10000/a.log"));
}
END_TEST

START_TEST(the_store_beats_every_allow)
{
    add_rule(RULE_ALLOW, "~");
    add_rule(RULE_ALLOW, "~/state/store/x");
    ck_assert(!allows(OP_CREATE, "home/state/store/x"));
    ck_assert(!allows(OP_RMDIR, "home/state"));
    ck_assert(!allows_move("home/state", "home/moved", false));
    ck_assert(allows(OP_CREATE, "home/state/other"));
}
END_TEST

START_TEST(a_hidden_path_is_neither_read_nor_taken_elsewhere)
{
    make("repo/d/keys/id");
    add_rule(RULE_ALLOW, ".");
    add_rule(RULE_DENY, "plain");
    ck_assert(!policy_hides_anything(world.policy));
    add_rule(RULE_HIDE, "d/k*");
    ck_assert(policy_hides_anything(world.policy));
    ck_assert(!allows(OP_READ, "repo/d/keys/id"));
    ck_assert(!allows(OP_LINK_FROM, "repo/d/keys/id"));
    ck_assert(!allows_move("repo/d/keys/id", "repo/id", false));
    ck_assert(!allows_move("repo/d", "repo/e", false));
    ck_assert(allows(OP_READ, "repo/plain"));
    ck_assert(allows(OP_READ, "home/state/store/x"));
}
END_TEST

START_TEST(a_moved_directory_is_judged_with_its_contents_at_both_names)
{
    make("repo/out/holds/sub/a.key");
    make("repo/out/plain/golden/f");
    make("repo/out/empty/");
    add_rule(RULE_ALLOW, "out");
    add_rule(RULE_DENY, "**/*.key");
    add_rule(RULE_DENY, "out/final/golden");
    ck_assert(!allows_move("repo/out/holds", "repo/out/new", false));
    ck_assert(!allows_move("repo/out/empty", "repo/out/holds", true));
    ck_assert(!allows_move("repo/out/plain", "repo/out/final", false));
    ck_assert(allows_move("repo/out/plain", "repo/out/new", false));
    ck_assert(allows_move("repo/out/empty", "repo/out/plain", true));
}
END_TEST

START_TEST(a_glob_that_matches_a_directory_does_not_move_its_contents)
{
    make("repo/full.log/data");
    make("repo/empty.log/");
    add_rule(RULE_ALLOW, "*.log");
    ck_assert(!allows_move("repo/full.log", "repo/new.log", false));
    ck_assert(allows_move("repo/empty.log", "repo/new.log", false));
}
END_TEST

START_TEST(missing_parents_may_be_made_and_removed_again)
{
    make("repo/old/");
    add_rule(RULE_ALLOW, "old/new/out/");
    add_rule(RULE_ALLOW, "logs/run-*/*.txt");
    add_rule(RULE_ALLOW, "**/*.log");
    ck_assert(!allows(OP_CREATE, "repo/old/new"));
    perform(OP_MKDIR, "repo/old/new");
    perform(OP_RMDIR, "repo/old/new");
    ck_assert(!allows(OP_RMDIR, "repo/old"));
    ck_assert(allows(OP_MKDIR, "repo/logs/run-1"));
    ck_assert(!allows(OP_MKDIR, "repo/logs/other"));
    ck_assert(!allows(OP_MKDIR, "repo/any"));
}
END_TEST

START_TEST(an_inherited_file_may_only_be_written)
{
    make("home/log");
    const Effect effect = effect_on(OP_WRITE, "home/log");
    ck_assert(!allows(OP_WRITE, "home/log"));
    policy_add_inherited_file(world.policy, &effect.place.info);
    ck_assert(allows(OP_WRITE, "home/log"));
    ck_assert(allows(OP_TRUNCATE, "home/log"));
    ck_assert(!allows(OP_CHMOD, "home/log"));
    ck_assert(!allows(OP_DELETE, "home/log"));
}
END_TEST

static const struct {
    const char *path;
    Op op;
    int error;
    bool harms;
} failures[] = {
    {"elsewhere/f", OP_DELETE, ENOENT, true},  {"repo/f", OP_RENAME_FROM, ENOENT, true},
    {"repo/f", OP_DELETE, ENOTDIR, false},     {"home/d/f", OP_CREATE, ENOENT, true},
    {"elsewhere/f", OP_CREATE, ENOENT, false}, {"repo/f", OP_WRITE, ENOENT, false},
    {"home/d/e", OP_MKDIR, ENOENT, false},     {"home/f", OP_CHMOD, ENOENT, true},
};

START_TEST(some_failing_calls_would_harm_another_machine)
{
    Effect effect = effect_on(failures[_i].op, failures[_i].path);
    effect.place.error = failures[_i].error;
    ck_assert(policy_would_harm_elsewhere(world.policy, &effect) == failures[_i].harms);
}
END_TEST

START_TEST(writable_trees_are_few_and_deep)
{
    make("home/a/out/");
    make("home/b/");
    policy_make_temp_strict(world.policy);
    policy_drop_automatic_presets(world.policy);
    add_rule(RULE_ALLOW, "~/a/out/");
    add_rule(RULE_ALLOW, "~/a/out/deeper");
    add_rule(RULE_ALLOW, "~/b/missing/*.log");
    add_rule(RULE_DENY, "x");
    policy_add_private_directory(world.policy, at("shared/private"));
    AUTO_LIST StringList trees = {0};
    policy_list_writable_trees(world.policy, &trees);
    ck_assert_uint_eq(trees.count, 3);
    ck_assert(list_contains(&trees, at("home/a")));
    ck_assert(list_contains(&trees, at("home/b")));
    ck_assert(list_contains(&trees, at("shared")));
}
END_TEST

static Suite *rules_suite(void)
{
    Suite *const suite = suite_create("rules");
    TCase *const tcase = add_world_case(suite, "rules");
    tcase_add_test(tcase, a_verdict_names_its_rule);
    tcase_add_test(tcase, only_a_literal_allow_strictly_below_beats_a_deny);
    tcase_add_test(tcase, each_of_many_rules_is_found);
    tcase_add_test(tcase, the_store_beats_every_allow);
    tcase_add_test(tcase, a_hidden_path_is_neither_read_nor_taken_elsewhere);
    tcase_add_test(tcase, a_moved_directory_is_judged_with_its_contents_at_both_names);
    tcase_add_test(tcase, a_glob_that_matches_a_directory_does_not_move_its_contents);
    tcase_add_test(tcase, missing_parents_may_be_made_and_removed_again);
    tcase_add_test(tcase, an_inherited_file_may_only_be_written);
    tcase_add_loop_test(tcase, some_failing_calls_would_harm_another_machine, 0,
                        COUNT_OF(failures));
    tcase_add_test(tcase, writable_trees_are_few_and_deep);
    return suite;
}
REGISTER_SUITE(rules_suite)
