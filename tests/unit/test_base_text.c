#include "unit.h"

#include "base/environment.h"
#include "base/map.h"
#include "base/text.h"

typedef struct {
    const char *given;
    const char *expected;
} Example;

static const char *const not_utf8[] = {
    "\x80", "\xc3", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "a\xff",
};

START_TEST(malformed_utf8_is_refused)
{
    ck_assert(!is_utf8(not_utf8[_i]));
}
END_TEST

static const struct {
    const char *units;
    size_t size;
    Encoding encoding;
    const char *expected; /* NULL if it is invalid */
} encoded[] = {
    {"z\xe9", 2, {1, false}, "z\xc3\xa9"},
    {"\xac\x20\x3d\xd8\x00\xde", 6, {2, false}, "\xe2\x82\xac\xf0\x9f\x98\x80"},
    {"\xdb\xff\xdf\xff\0z", 6, {2, true}, "\xf4\x8f\xbf\xbfz"},
    {"\0\x01\xf6\0", 4, {4, true}, "\xf0\x9f\x98\x80"},
    {"z\0z", 3, {2, false}, NULL},
    {"\x3d\xd8", 2, {2, false}, NULL},
    {"\x3d\xd8z\0", 4, {2, false}, NULL},
    {"\0\xde\0\xde", 4, {2, false}, NULL},
    {"\0\0\x11\0", 4, {4, false}, NULL},
};

START_TEST(other_encodings_become_utf8)
{
    AUTO_BUFFER Buffer out = {0};
    const bool is_valid =
        append_as_utf8(&out, encoded[_i].units, encoded[_i].size, encoded[_i].encoding);
    ck_assert_pstr_eq(is_valid ? buffer_text(&out) : NULL, encoded[_i].expected);
}
END_TEST

START_TEST(utf8_of_every_length_is_decoded)
{
    uint32_t point = 0;
    ck_assert_uint_eq(utf8_decode("\xc3\xa9", &point), 2);
    ck_assert_uint_eq(point, 0xe9);
    ck_assert_uint_eq(utf8_decode("\xe2\x82\xac", &point), 3);
    ck_assert_uint_eq(point, 0x20ac);
    ck_assert_uint_eq(utf8_decode("\xf4\x8f\xbf\xbf", &point), 4);
    ck_assert_uint_eq(point, 0x10ffff);
}
END_TEST

static const Example printable[] = {
    {"caf\xc3\xa9", "caf\xc3\xa9"}, {"a\n\tb", "a\\n\\tb"}, {"\033[2J", "\\x1b[2J"},
    {"\xc2\x9b", "\\xc2\\x9b"},     {"\xff!", "\\xff!"},
};

START_TEST(control_characters_are_spelled_out)
{
    AUTO_BUFFER Buffer out = {0};
    append_printable(&out, printable[_i].given);
    ck_assert_str_eq(buffer_text(&out), printable[_i].expected);
}
END_TEST

static const Example shell_words[] = {
    {"--file=a/b.c", "--file=a/b.c"},
    {"", "''"},
    {"two words", "'two words'"},
    {"~", "'~'"},
    {"it's", "\"it's\""},
    {"it's $5", "'it'\\''s $5'"},
    {"a\n'\\", "$'a\\n\\'\\\\'"},
};

START_TEST(words_are_quoted_for_a_shell)
{
    AUTO_BUFFER Buffer out = {0};
    append_shell_word(&out, shell_words[_i].given);
    ck_assert_str_eq(buffer_text(&out), shell_words[_i].expected);
}
END_TEST

static const Example typos[] = {
    {"alow", "allow"},         {"dney", "deny"}, {"DENY", "deny"},
    {"strict", "strict-temp"}, {"banana", NULL}, {"", NULL},
};

START_TEST(only_a_near_word_is_suggested)
{
    Suggestion suggestion = {.typed = typos[_i].given};
    suggestion_consider(&suggestion, "allow");
    suggestion_consider(&suggestion, "deny");
    suggestion_consider(&suggestion, "strict-temp");
    ck_assert_pstr_eq(suggestion.best, typos[_i].expected);
}
END_TEST

START_TEST(only_a_whole_word_is_one_of_a_list)
{
    static const char words[] = "keypass key .. last";
    ck_assert(is_one_of("keypass", words) && is_one_of("key", words) && is_one_of("last", words));
    ck_assert(!is_one_of("pass", words) && !is_one_of("ke", words) && !is_one_of(".", words));
    ck_assert(!is_one_of("", words) && !is_one_of("key ..", words));
}
END_TEST

START_TEST(buffer_grows_and_stays_terminated)
{
    AUTO_BUFFER Buffer buffer = {0};
    ck_assert_str_eq(buffer_text(&buffer), "");
    for (int i = 0; i < 1000; i++)
        buffer_printf(&buffer, "%03d,", i);
    ck_assert_uint_eq(strlen(buffer_text(&buffer)), 4000);
    ck_assert(ends_with(buffer_text(&buffer), "998,999,"));
    buffer_truncate(&buffer, 7);
    ck_assert_str_eq(buffer_text(&buffer), "000,001");
}
END_TEST

START_TEST(list_ends_in_null_after_each_change)
{
    AUTO_LIST StringList list = {0};
    list_add_split(&list, ":c::a:b:", ":");
    list_sort(&list);
    list_remove(&list, 1);
    ck_assert_uint_eq(list.count, 2);
    ck_assert_str_eq(list.items[0], "a");
    ck_assert_str_eq(list.items[1], "c");
    ck_assert_ptr_null(list.items[2]);
}
END_TEST

START_TEST(map_keeps_the_order_of_insertion)
{
    char values[3];
    Map map = {0};
    ck_assert_ptr_null(map_put(&map, text_key("z"), &values[0]));
    ck_assert_ptr_null(map_put(&map, NUMBER_KEY(7), &values[1]));
    ck_assert_ptr_null(map_put(&map, text_key("a"), NULL));
    ck_assert_ptr_eq(map_put(&map, text_key("z"), &values[2]), &values[0]);
    ck_assert_ptr_eq(map_remove(&map, NUMBER_KEY(7)), &values[1]);
    ck_assert(map_contains(&map, text_key("a")));
    ck_assert_uint_eq(map_count(&map), 2);
    ck_assert_str_eq(map_key_text(map_first(&map)), "z");
    ck_assert_str_eq(map_key_text(map_next(map_first(&map))), "a");
    map_free(&map, NULL);
}
END_TEST

START_TEST(variables_are_matched_by_their_whole_name)
{
    AUTO_LIST StringList environment = {0};
    list_add_split(&environment, "HOMES=many AWS_ID=1 AWS_KEY=a=b", " ");
    ck_assert_ptr_null(environment_get(&environment, "HOME"));
    environment_set_default(&environment, "AWS_KEY", "other");
    ck_assert_str_eq(environment_get(&environment, "AWS_KEY"), "a=b");
    environment_set(&environment, "HOMES", "few");
    environment_unset(&environment, "AWS_*");
    ck_assert_uint_eq(environment.count, 1);
    ck_assert_str_eq(environment.items[0], "HOMES=few");
}
END_TEST

static Suite *base_text_suite(void)
{
    Suite *const suite = suite_create("base_text");
    TCase *const tcase = tcase_create("text");
    tcase_add_loop_test(tcase, malformed_utf8_is_refused, 0, COUNT_OF(not_utf8));
    tcase_add_loop_test(tcase, other_encodings_become_utf8, 0, COUNT_OF(encoded));
    tcase_add_test(tcase, utf8_of_every_length_is_decoded);
    tcase_add_loop_test(tcase, control_characters_are_spelled_out, 0, COUNT_OF(printable));
    tcase_add_loop_test(tcase, words_are_quoted_for_a_shell, 0, COUNT_OF(shell_words));
    tcase_add_loop_test(tcase, only_a_near_word_is_suggested, 0, COUNT_OF(typos));
    tcase_add_test(tcase, only_a_whole_word_is_one_of_a_list);
    tcase_add_test(tcase, buffer_grows_and_stays_terminated);
    tcase_add_test(tcase, list_ends_in_null_after_each_change);
    tcase_add_test(tcase, map_keeps_the_order_of_insertion);
    tcase_add_test(tcase, variables_are_matched_by_their_whole_name);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(base_text_suite)
