/* Runs every registered suite and prints TAP. CK_RUN_SUITE=NAME picks one suite. */
#include "unit.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_SUITES = 128,
    OPEN_DIRECTORIES = 16,
};

static SuiteMaker *makers[MAX_SUITES];
static size_t maker_count;

/* Tests run in child processes that may die, so the parent removes their directories. */
static char scratch_parent[PATH_MAX];
static char scratch[PATH_MAX + sizeof "/XXXXXX"];

void register_suite(SuiteMaker *make)
{
    if (maker_count == MAX_SUITES) {
        puts("Bail out! Too many suites: raise MAX_SUITES");
        exit(EXIT_FAILURE);
    }
    makers[maker_count++] = make;
}

static void enter_scratch_directory(void)
{
    snprintf(scratch, sizeof scratch, "%s/XXXXXX", scratch_parent);
    ck_assert_ptr_nonnull(mkdtemp(scratch));
    ck_assert_int_eq(chdir(scratch), 0);
    ck_assert_int_eq(setenv("HOME", scratch, 1), 0);
}

void use_scratch_directory(TCase *tcase)
{
    tcase_add_checked_fixture(tcase, enter_scratch_directory, NULL);
}

const char *scratch_directory(void)
{
    ck_assert_msg(scratch[0] != '\0', "this test case lacks use_scratch_directory()");
    return scratch;
}

/* Also moves the home, so that no test can reach the real one by mistake. */
static int make_scratch_parent(void)
{
    const char *const temp = getenv("TMPDIR");
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/unscathed-unit-XXXXXX", temp && *temp ? temp : "/tmp");
    if (!mkdtemp(name) || !realpath(name, scratch_parent))
        return -1;
    return unsetenv("XDG_STATE_HOME") | setenv("HOME", scratch_parent, 1);
}

/* Not the product's own tree removal: cleaning up must not depend on the code under test. */
static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    if (remove(path) < 0)
        perror(path);
    return 0;
}

int main(void)
{
    if (make_scratch_parent() < 0) {
        printf("Bail out! Cannot make a scratch directory: %m\n");
        return EXIT_FAILURE;
    }
    /* Check's 4 seconds are too few for a sanitized build on a busy machine. */
    setenv("CK_DEFAULT_TIMEOUT", "60", 0);

    SRunner *const runner = srunner_create(NULL);
    for (size_t i = 0; i < maker_count; i++)
        srunner_add_suite(runner, makers[i]());
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);

    nftw(scratch_parent, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
