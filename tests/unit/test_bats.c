#include "runner/bats.h"
#include "unit.h"

static const struct {
    const char *name, *old_name;
} cases[] = {
    {"saves a list", "saves a list"},
    {"save_list keeps a-b", "save-5flist keeps a-b"},
    {"save_list é", "save-5flist é"},
    {"save_list (once)", "save_list (once)"},
    {"a → b_c", "a !92 b_c"},
    {"say \\\"hi\\\" to $USER", "say \\\"hi\\\" to $USER"},
    {"5 °", "5 \xb0"},
    {"", ""},
};

START_TEST(the_first_releases_name_can_be_made_again)
{
    AUTO_FREE char *old_name = bats_first_release_name(cases[_i].name);
    ck_assert_str_eq(old_name, cases[_i].old_name);
}
END_TEST

static Suite *bats_suite(void)
{
    Suite *const suite = suite_create("bats");
    TCase *const tcase = tcase_create("bats");
    tcase_add_loop_test(tcase, the_first_releases_name_can_be_made_again, 0, COUNT_OF(cases));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(bats_suite)
