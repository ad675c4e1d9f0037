#include "analysis/identity.h"
#include "base/file.h"
#include "document.h"
#include "store/inventory.h"
#include "unit.h"

static Identities of_a_run(void)
{
    AUTO_FREE char *text = inventory_with(
        "`identity`: 2, `tmpdir`: `/tmp/7Kq/t`, `commands`: [{`id`: 1, `pid`: 4711}],"
        "`sentinels`: [{`variable`: `STATE`, `path`: `/tmp/unsc.Ab12Cd/STATE.d`}],"
        "`effects`: [{`target`: `/home/me/builds-x81_kq2.d`, `name_pattern`: `builds-*.d`},"
        "            {`target`: `/home/me/app/lock.4711`, `command`: 1},"
        "            {`target`: `/home/me/app/lock.47110`, `command`: 1}]");
    AUTO_CLOSE int fd = file_holding(text);
    AUTO_RUN Run run = {0};
    Error error;
    ck_assert_int_eq(inventory_open(fd, "run", &run, &error), 0);
    Identities identities;
    identities_load(&run, IDENTITY_CURRENT, &identities);
    return identities;
}

static const char *const targets[][2] = {
    {"/home/me/app/data", "./data"},
    {"/home/me/application", "~/application"},
    {"/home/me/builds-x81_kq2.d/settings", "~/builds-*.d/settings"},
    {"/home/me/app/lock.4711", "./lock.*"},
    {"/home/me/app/lock.47110", "./lock.47110"},
    {"/tmp/unsc.Ab12Cd/STATE.d/x", "$STATE/x"},
    {"/tmp/unsc.Ab12Cd/tmp/x", "(private)/tmp/x"},
    {"/tmp/7Kq/t/x", "(private)/tmp/x"},
    {"/tmp/7Kq/HOME.d/x", "(private)/HOME.d/x"},
    {"/tmp/8Kq/t/x", "/tmp/8Kq/t/x"},
    {"/proc/812/mem", "/proc/*/mem"},
    {"unix:/home/me/s", "unix:~/s"},
    {"pid:812", "pid:*"},
    {"tcp:127.0.0.1:5432", "tcp:127.0.0.1:5432"},
    {"udp:[::1]:41234", "udp:[::1]:*"},
};

START_TEST(a_target_loses_what_was_peculiar_to_its_run)
{
    AUTO_IDENTITIES Identities identities = of_a_run();
    AUTO_FREE char *identity = identity_of_target(&identities, targets[_i][0]);
    ck_assert_str_eq(identity, targets[_i][1]);
}
END_TEST

static bool is_like_the_first(Op op, char *test)
{
    const Identities none = {.rules = IDENTITY_CURRENT};
    AUTO_FREE char *first = identity_of_effect(
        &none,
        &(EffectRecord){.op = OP_WRITE, .test.name = "t[1].py::test_a[x-1]", .target = "/f"});
    AUTO_FREE char *other =
        identity_of_effect(&none, &(EffectRecord){.op = op, .test.name = test, .target = "/f"});
    return strcmp(first, other) == 0;
}

START_TEST(the_op_and_the_test_count_but_not_its_parameters)
{
    ck_assert(is_like_the_first(OP_WRITE, "t[1].py::test_a[y[2]]"));
    ck_assert(is_like_the_first(OP_WRITE, "t[1].py::test_a"));
    ck_assert(!is_like_the_first(OP_WRITE, "t[1].py::test_b[x-1]"));
    ck_assert(!is_like_the_first(OP_WRITE, NULL));
    ck_assert(!is_like_the_first(OP_DELETE, "t[1].py::test_a[x-1]"));
}
END_TEST

static Suite *identity_suite(void)
{
    Suite *const suite = suite_create("identity");
    TCase *const tcase = tcase_create("identity");
    tcase_add_loop_test(tcase, a_target_loses_what_was_peculiar_to_its_run, 0, COUNT_OF(targets));
    tcase_add_test(tcase, the_op_and_the_test_count_but_not_its_parameters);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(identity_suite)
