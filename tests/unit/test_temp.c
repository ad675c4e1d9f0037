#include "policy_fixture.h"
#include "unit.h"

START_TEST(only_what_the_run_made_is_its_own)
{
    make("shared/theirs/f");
    perform(OP_MKDIR, "shared/mine");
    ck_assert(allows(OP_CREATE, "shared/mine/d/f"));
    ck_assert(!allows(OP_CREATE, "shared/theirs/new"));
    ck_assert(!allows(OP_RENAME_TO, "shared/theirs"));
    ck_assert(!allows(OP_DELETE, "shared/never-made"));
    ck_assert(!allows(OP_CHMOD, "shared"));
}
END_TEST

START_TEST(a_removed_name_is_foreign_if_it_reappears)
{
    perform(OP_CREATE, "shared/f");
    perform(OP_DELETE, "shared/f");
    ck_assert(allows(OP_DELETE, "shared/f"));
    make("shared/f");
    ck_assert(!allows(OP_DELETE, "shared/f"));
}
END_TEST

START_TEST(a_creation_counts_until_it_fails)
{
    const Effect effect = effect_on(OP_CREATE, "shared/f");
    policy_effect_begins(world.policy, &effect);
    make("shared/f");
    ck_assert(allows(OP_WRITE, "shared/f"));
    policy_effect_ends(world.policy, &effect, false);
    ck_assert(!allows(OP_WRITE, "shared/f"));
}
END_TEST

START_TEST(the_loser_of_a_race_takes_nothing_from_the_winner)
{
    const Effect loser = effect_on(OP_MKDIR, "shared/d");
    policy_effect_begins(world.policy, &loser);
    perform(OP_MKDIR, "shared/d");
    policy_effect_ends(world.policy, &loser, false);
    ck_assert(allows(OP_RMDIR, "shared/d"));
}
END_TEST

START_TEST(leftovers_are_the_entries_still_there)
{
    perform(OP_MKDIR, "shared/kept");
    perform(OP_CREATE, "shared/kept/f");
    perform(OP_CREATE, "shared/gone");
    perform(OP_DELETE, "shared/gone");
    AUTO_LIST StringList leftovers = {0};
    policy_list_leftovers(world.policy, &leftovers);
    ck_assert_uint_eq(leftovers.count, 1);
    ck_assert_str_eq(leftovers.items[0], at("shared/kept"));
}
END_TEST

START_TEST(strict_temp_leaves_the_private_directory_which_beats_a_deny)
{
    policy_make_temp_strict(world.policy);
    ck_assert(!allows(OP_CREATE, "shared/f"));
    add_rule(RULE_DENY, "/");
    policy_add_private_directory(world.policy, at("shared/private"));
    ck_assert(allows(OP_CREATE, "shared/private/f"));
}
END_TEST

START_TEST(tmpdir_cannot_open_the_home_or_the_root)
{
    set_path_variable("TMPDIR", "home");
    ck_assert(!allows(OP_CREATE, "home/f"));
    set_path_variable("TMPDIR", "repo");
    ck_assert(!allows(OP_CREATE, "repo/f"));
}
END_TEST

static Suite *temp_suite(void)
{
    Suite *const suite = suite_create("temp");
    TCase *const tcase = add_world_case(suite, "temp");
    tcase_add_test(tcase, only_what_the_run_made_is_its_own);
    tcase_add_test(tcase, a_removed_name_is_foreign_if_it_reappears);
    tcase_add_test(tcase, a_creation_counts_until_it_fails);
    tcase_add_test(tcase, the_loser_of_a_race_takes_nothing_from_the_winner);
    tcase_add_test(tcase, leftovers_are_the_entries_still_there);
    tcase_add_test(tcase, strict_temp_leaves_the_private_directory_which_beats_a_deny);
    tcase_add_test(tcase, tmpdir_cannot_open_the_home_or_the_root);
    return suite;
}
REGISTER_SUITE(temp_suite)
