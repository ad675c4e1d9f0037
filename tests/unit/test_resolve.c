/* The resolver, with this process as its own tracee. */
#include "base/file.h"
#include "base/pathname.h"
#include "fs/resolve.h"
#include "unit.h"

#include <unistd.h>

static const struct {
    const char *path;
    const char *leads_to; /* below the scratch directory; NULL for nowhere */
    LastComponent last;
    int error;
} lookups[] = {
    {"link", "outer/inner", LAST_FOLLOWED, 0},
    {"link", "link", LAST_KEPT, 0},
    {"link/", "outer/inner", LAST_KEPT, 0},
    {"link/", "link", LAST_ENTRY, 0},
    {"link/new", "outer/inner/new", LAST_ENTRY, ENOENT},
    {"link/../new", "outer/new", LAST_ENTRY, ENOENT},
    {"/proc/self/cwd/link/new", "outer/inner/new", LAST_ENTRY, ENOENT},
    {"dangling", "outer/absent", LAST_FOLLOWED, ENOENT},
    {"missing/deep/new", "missing/deep/new", LAST_ENTRY, ENOENT},
    {"missing/../link", NULL, LAST_FOLLOWED, ENOENT},
    {"loop", "loop", LAST_FOLLOWED, ELOOP},
};

START_TEST(a_path_leads_where_the_kernel_would_take_it)
{
    ck_assert_int_eq(make_directories("outer/inner", 0755), 0);
    ck_assert_int_eq(symlink("outer/inner", "link"), 0);
    ck_assert_int_eq(symlink("outer/absent", "dangling"), 0);
    ck_assert_int_eq(symlink("loop", "loop"), 0);
    MountTable mounts;
    ck_assert_int_eq(mounts_read(getpid(), &mounts), 0);
    const Tracee self = {.tid = getpid(), .pid = getpid()};
    const Lookup lookup = {
        .directory = AT_FDCWD, .path = lookups[_i].path, .last = lookups[_i].last};
    AUTO_PLACE Place place = PLACE_NOWHERE;
    ck_assert_int_eq(resolve_through(NULL, &mounts, &self, &lookup, &place), 0);
    AUTO_FREE char *expected =
        lookups[_i].leads_to ? path_join(scratch_directory(), lookups[_i].leads_to) : NULL;
    ck_assert_pstr_eq(place.path, expected);
    ck_assert_int_eq(place.error, lookups[_i].error);
    mounts_free(&mounts);
}
END_TEST

static Suite *resolve_suite(void)
{
    Suite *const suite = suite_create("resolve");
    TCase *const tcase = tcase_create("resolve");
    use_scratch_directory(tcase);
    tcase_add_loop_test(tcase, a_path_leads_where_the_kernel_would_take_it, 0, COUNT_OF(lookups));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(resolve_suite)
