#include "base/file.h"
#include "document.h"
#include "model/run.h"
#include "store/inventory.h"
#include "store/json_read.h"
#include "unit.h"

#include <string.h>

static int read_targets(const char *text, StringList *targets, Error *error)
{
    AUTO_CLOSE int fd = file_holding(text);
    AUTO_RUN Run run = {0};
    if (inventory_open(fd, "saved.json", &run, error) < 0)
        return -1;
    FOR_EACH (EffectRecord, effect, &run)
        list_add(targets, effect->target);
    return run_check(&run, error);
}

static void expect_refusal(const char *text, const char *cause)
{
    AUTO_LIST StringList targets = {0};
    Error error;
    ck_assert_int_eq(read_targets(text, &targets, &error), -1);
    ASSERT_HAS(error.message, "saved.json");
    ASSERT_HAS(error.message, cause);
}

START_TEST(reads_a_file_as_other_tools_save_it)
{
    const char *const text =
        "\xef\xbb\xbf{\r\n \"later\": {\"effects\": [1]},\r\n \"effects\" : [\r\n"
        "  {\"target\": \"/a]}\\\"\\\\\"} ,\r\n {\"target_base64\": \"L2H/\", \"target\": \"?\"},"
        "  {\"target\": \"/b\", \"target_base64\": \"!\"}, {\"target\": 7}\r\n ],"
        " \"gaps\": [ ], \"changes\": [], \"sentinels\": [], \"leftovers\": [], \"commands\": [],"
        " \"format\": \"unscathed-inventory\", \"version\": 1\r\n}\r\n";
    AUTO_LIST StringList targets = {0};
    Error error;
    ck_assert_int_eq(read_targets(text, &targets, &error), 0);
    ck_assert_uint_eq(targets.count, 4);
    ck_assert_str_eq(targets.items[3], "unknown");
    ck_assert_str_eq(targets.items[0], "/a]}\"\\");
    ck_assert_str_eq(targets.items[1], "/a\xff");
    ck_assert_str_eq(targets.items[2], "/b");
}
END_TEST

START_TEST(reads_elements_that_span_chunks)
{
    AUTO_FREE char *members =
        format_text("`effects`: [{`target`: `%50000s`}, {`target`: `b`}]", "");
    AUTO_FREE char *text = inventory_with(members);
    AUTO_LIST StringList targets = {0};
    Error error;
    ck_assert_int_eq(read_targets(text, &targets, &error), 0);
    ck_assert_uint_eq(strlen(targets.items[0]), 50000);
    ck_assert_str_eq(targets.items[1], "b");
}
END_TEST

START_TEST(refuses_a_file_that_is_cut_off_anywhere)
{
    AUTO_FREE char *text = inventory_with("`effects`: [{`target`: `/a`}]");
    for (size_t length = strlen(text) - 1; length > 0; length--) {
        text[length] = '\0';
        expect_refusal(text, "cut off");
    }
}
END_TEST

START_TEST(refuses_deep_nesting)
{
    char text[1000] = "{\"a\":";
    memset(text + strlen(text), '[', 900);
    expect_refusal(text, "nested too deeply");
    expect_refusal(strchr(text, '['), "nested too deeply");
}
END_TEST

START_TEST(refuses_what_is_no_inventory)
{
    expect_refusal(" \n", "empty");
    expect_refusal("hello", "not an inventory");
    expect_refusal("[1]", "not an inventory");
    expect_refusal("{\"a\": 1}", "not an inventory");
    expect_refusal("{\"a\": 1,}", "malformed");
    expect_refusal("{\"a\": nope}", "invalid token");
    expect_refusal("{1 : 1}", "malformed");
    expect_refusal("{} {}", "more text");
}
END_TEST

static const struct {
    const char *members;
    const char *cause;
} faults[] = {
    {"`version`: 99, `effects`: 0", "version 99"},
    {"`version`: `1`", "no version"},
    {"`format`: []", "not an inventory"},
    {"`effects`: {}", "no \"effects\" array"},
    {"`effects`: [null]", "no object"},
};

START_TEST(refuses_a_wrong_member)
{
    AUTO_FREE char *text = inventory_with(faults[_i].members);
    expect_refusal(text, faults[_i].cause);
}
END_TEST

Suite *reader_suite(void)
{
    Suite *const suite = suite_create("reader");
    TCase *const tcase = tcase_create("reader");
    tcase_add_test(tcase, reads_a_file_as_other_tools_save_it);
    tcase_add_test(tcase, reads_elements_that_span_chunks);
    tcase_add_test(tcase, refuses_a_file_that_is_cut_off_anywhere);
    tcase_add_test(tcase, refuses_deep_nesting);
    tcase_add_test(tcase, refuses_what_is_no_inventory);
    tcase_add_loop_test(tcase, refuses_a_wrong_member, 0, COUNT_OF(faults));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(reader_suite)
