#include "base/file.h"
#include "document.h"
#include "model/run.h"
#include "store/inventory.h"
#include "store/json_read.h"
#include "store/json_scanner.h"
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

START_TEST(reads_a_backslash_at_the_end_of_a_chunk)
{
    /* One of the two paddings puts a backslash there, and its quote into the next chunk. */
    AUTO_BUFFER Buffer quotes = {0};
    for (size_t i = 0; i < SCANNER_CHUNK; i++)
        buffer_append_text(&quotes, "\\`");
    AUTO_FREE char *members =
        format_text("`effects`: [{`target`: `%*s%s`}, {`target`: `b`}]", _i, "", quotes.data);
    AUTO_FREE char *text = inventory_with(members);
    AUTO_LIST StringList targets = {0};
    Error error;
    ck_assert_int_eq(read_targets(text, &targets, &error), 0);
    ck_assert_uint_eq(strlen(targets.items[0]), SCANNER_CHUNK + (size_t)_i);
    ck_assert_str_eq(targets.items[1], "b");
}
END_TEST

static void expect_escapes(Run *run, const char *expected)
{
    AUTO_BUFFER Buffer seen = {0};
    FOR_EACH_ESCAPE (effect, run)
        buffer_printf(&seen, "%zu%s%s ", effect_cursor.position, effect->target,
                      effect->is_known ? "?" : "");
    ck_assert_str_eq(buffer_text(&seen), expected);
}

START_TEST(each_reading_gives_the_same_escapes)
{
    AUTO_FREE char *text =
        inventory_with("`effects`: [{`target`: `a`}, {`target`: `b`, `escape`: true},"
                       "{`target`: `c`}, {`target`: `d`, `escape`: true}, {`target`: `e`}]");
    AUTO_CLOSE int fd = file_holding(text);
    AUTO_RUN Run run = {0};
    ck_assert_int_eq(inventory_open(fd, "saved.json", &run, &(Error){0}), 0);
    run.escapes.caches = _i;
    FOR_EACH_ESCAPE (first, &run)
        break;
    expect_escapes(&run, "2b 4d ");
    expect_escapes(&run, "2b 4d ");

    run.effect_count = run_count(&run, SECTION_EFFECTS);
    run.is_known = allocate_zeroed(run.effect_count, sizeof(bool));
    run.is_known[3] = true;
    expect_escapes(&run, "2b 4d? ");
    AUTO_BUFFER Buffer all = {0};
    FOR_EACH (EffectRecord, effect, &run)
        buffer_append_text(&all, effect->target);
    ck_assert_str_eq(all.data, "abcde");
    ck_assert_uint_eq(run.effect_count, all.length);
}
END_TEST

START_TEST(a_damaged_effect_is_refused_though_only_escapes_are_wanted)
{
    AUTO_FREE char *text = inventory_with("`effects`: [{`target`: `a`, `escape`: false}]");
    *strstr(text, "false") = 'x';
    AUTO_CLOSE int fd = file_holding(text);
    AUTO_RUN Run run = {0};
    Error error;
    ck_assert_int_eq(inventory_open(fd, "saved.json", &run, &error), 0);
    expect_escapes(&run, "");
    ck_assert_int_eq(run_check(&run, &error), -1);
    ASSERT_HAS(error.message, "xalse");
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
    tcase_add_loop_test(tcase, reads_a_backslash_at_the_end_of_a_chunk, 0, 2);
    tcase_add_loop_test(tcase, each_reading_gives_the_same_escapes, 0, 2);
    tcase_add_test(tcase, a_damaged_effect_is_refused_though_only_escapes_are_wanted);
    tcase_add_test(tcase, refuses_a_file_that_is_cut_off_anywhere);
    tcase_add_test(tcase, refuses_deep_nesting);
    tcase_add_test(tcase, refuses_what_is_no_inventory);
    tcase_add_loop_test(tcase, refuses_a_wrong_member, 0, COUNT_OF(faults));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(reader_suite)
