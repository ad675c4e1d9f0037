#include "base/file.h"
#include "base/text.h"
#include "document.h"
#include "store/store.h"
#include "unit.h"

#include <sys/stat.h>

#define STORE "state/store"

static Error error;

static void prepare(void)
{
    ck_assert_int_eq(store_prepare(STORE, &error), 0);
}

/* With no `inventory`, the run is still going. */
static char *add_run(time_t second, const char *inventory)
{
    char *id = NULL;
    ck_assert_int_eq(store_begin_run(STORE, (struct timespec){second, 999999999}, &id, &error), 0);
    if (inventory) {
        AUTO_CLOSE int fd = file_holding(inventory);
        ck_assert_int_eq(store_save_inventory(STORE, id, fd, &error), 0);
    }
    return id;
}

static void expect_found(const char *run, const char *inventory)
{
    AUTO_FREE char *path = NULL;
    ck_assert_int_eq(store_find_run(STORE, run, &path, &error), 0);
    AUTO_BUFFER Buffer text = {0};
    ck_assert_int_eq(read_file_at(AT_FDCWD, path, 100, &text), 0);
    ck_assert_str_eq(buffer_text(&text), inventory);
}

static void expect_not_found(const char *run, const char *cause)
{
    AUTO_FREE char *path = NULL;
    ck_assert_int_eq(store_find_run(STORE, run, &path, &error), -1);
    ASSERT_HAS(error.message, cause);
}

START_TEST(the_store_is_private_and_can_be_prepared_again)
{
    prepare();
    struct stat info;
    ck_assert_int_eq(stat(STORE, &info), 0);
    ck_assert_uint_eq(info.st_mode & 0777, 0700);
}
END_TEST

START_TEST(runs_that_start_together_get_ids_in_order)
{
    AUTO_FREE char *first = add_run(59, NULL);
    AUTO_FREE char *second = add_run(59, NULL);
    ck_assert_str_eq(first, "19700101-000059-999999");
    ck_assert_str_eq(second, "19700101-000100-000000");
}
END_TEST

START_TEST(finds_the_newest_finished_run_an_id_or_a_file)
{
    expect_not_found(NULL, "no run yet");
    free(add_run(200, "newer"));
    AUTO_FREE char *older = add_run(100, "older");
    AUTO_FREE char *going = add_run(300, NULL);
    expect_found(NULL, "newer");
    expect_found(older, "older");
    expect_found(STORE "/format", "unscathed-store 1\n");
    expect_not_found(going, "still going");
    expect_not_found("missing.json", "'missing.json' is neither");
    store_abandon_run(STORE, going);
    expect_not_found(going, "neither");
}
END_TEST

START_TEST(refuses_a_later_store)
{
    AUTO_CLOSE int fd = file_holding("unscathed-store 2\n");
    ck_assert_int_eq(publish_file(fd, STORE "/format", 0600), 0);
    ck_assert_int_eq(store_prepare(STORE, &error), -1);
    ASSERT_HAS(error.message, "unscathed-store 2");
    expect_not_found(NULL, "unscathed-store 2");
}
END_TEST

START_TEST(the_default_follows_xdg_state_home_if_that_is_absolute)
{
    setenv("XDG_STATE_HOME", "relative", 1);
    AUTO_FREE char *in_home = store_default_path("/absent");
    ck_assert_str_eq(in_home, "/absent/.local/state/unscathed");
    setenv("XDG_STATE_HOME", "/absent/state/", 1);
    AUTO_FREE char *in_state = store_default_path("/absent");
    ck_assert_str_eq(in_state, "/absent/state/unscathed");
}
END_TEST

Suite *store_suite(void)
{
    Suite *const suite = suite_create("store");
    TCase *const tcase = tcase_create("store");
    use_scratch_directory(tcase);
    tcase_add_checked_fixture(tcase, prepare, NULL);
    tcase_add_test(tcase, the_store_is_private_and_can_be_prepared_again);
    tcase_add_test(tcase, runs_that_start_together_get_ids_in_order);
    tcase_add_test(tcase, finds_the_newest_finished_run_an_id_or_a_file);
    tcase_add_test(tcase, refuses_a_later_store);
    tcase_add_test(tcase, the_default_follows_xdg_state_home_if_that_is_absolute);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(store_suite)
