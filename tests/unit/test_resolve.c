/* The resolver, with this process as its own tracee. */
#include "base/file.h"
#include "base/pathname.h"
#include "path/resolve.h"
#include "unit.h"

#include <unistd.h>

static const struct {
    const char *path;
    LastComponent last;
    const char *leads_to; /* below the scratch directory; NULL for nowhere */
    int error;
} lookups[] = {
    {"link", LAST_FOLLOWED, "outer/inner", 0},
    {"link", LAST_KEPT, "link", 0},
    {"link/", LAST_KEPT, "outer/inner", 0},
    {"link/", LAST_ENTRY, "link", 0},
    {"link/new", LAST_ENTRY, "outer/inner/new", ENOENT},
    {"link/../new", LAST_ENTRY, "outer/new", ENOENT},
    {"/proc/self/cwd/link/new", LAST_ENTRY, "outer/inner/new", ENOENT},
    {"dangling", LAST_FOLLOWED, "outer/absent", ENOENT},
    {"missing/deep/new", LAST_ENTRY, "missing/deep/new", ENOENT},
    {"missing/../link", LAST_FOLLOWED, NULL, ENOENT},
    {"loop", LAST_FOLLOWED, "loop", ELOOP},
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
    ck_assert_int_eq(resolve(&mounts, &self, &lookup, &place), 0);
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
