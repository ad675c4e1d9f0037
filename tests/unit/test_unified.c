#include "base/buffer.h"
#include "base/text.h"
#include "report/unified.h"
#include "unit.h"

#include <stdlib.h>

enum {
    MOST_LINES = 12
};

static const struct {
    const char *before, *after, *diff;
} examples[] = {
    {"a\n", "a\n", ""},
    {"", "a\n", "@@ -0,0 +1 @@|+a|"},
    {"a\nb\n", "", "@@ -1,2 +0,0 @@|-a|-b|"},
    {"a\n", "a", "@@ -1 +1 @@|-a|+a|\\ No newline at end of file|"},
    {"1\n2\n3\n4\nx\n5\n6\n7\n8\n", "1\n2\n3\n4\n5\n6\n7\n8\n",
     "@@ -2,7 +2,6 @@| 2| 3| 4|-x| 5| 6| 7|"},
    {"x\n1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\n5\n6\ny\n", "@@ -1,7 +1,7 @@|-x| 1| 2| 3| 4| 5| 6|+y|"},
    {"x\n1\n2\n3\n4\n5\n6\n7\n", "1\n2\n3\n4\n5\n6\n7\ny\n",
     "@@ -1,4 +1,3 @@|-x| 1| 2| 3|@@ -6,3 +5,4 @@| 5| 6| 7|+y|"},
};

START_TEST(writes_hunks_with_three_lines_of_context)
{
    AUTO_LIST StringList lines = {0};
    AUTO_BUFFER Buffer text = {0};
    unified_diff(examples[_i].before, examples[_i].after, &lines);
    for (size_t i = 0; i < lines.count; i++)
        buffer_printf(&text, "%s|", lines.items[i]);
    ck_assert_str_eq(buffer_text(&text), examples[_i].diff);
}
END_TEST

/* Each line is one letter. */
static char *random_text(unsigned *seed)
{
    Buffer text = {0};
    for (int count = rand_r(seed) % (MOST_LINES + 1); count > 0; count--)
        buffer_printf(&text, "%c\n", 'a' + rand_r(seed) % 3);
    return buffer_take(&text);
}

static size_t fewest_edits(const char *before, const char *after)
{
    size_t table[MOST_LINES + 1][MOST_LINES + 1] = {0};
    const size_t rows = strlen(before) / 2;
    const size_t columns = strlen(after) / 2;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            const size_t without =
                table[i][j + 1] > table[i + 1][j] ? table[i][j + 1] : table[i + 1][j];
            table[i + 1][j + 1] = before[2 * i] == after[2 * j] ? table[i][j] + 1 : without;
        }
    }
    return rows + columns - 2 * table[rows][columns];
}

static char *patched(const char *before, const StringList *lines, size_t *ret_edits)
{
    Buffer text = {0};
    size_t taken = 0;
    *ret_edits = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const char *const line = lines->items[i];
        if (line[0] == '@') {
            for (const size_t first = strtoul(line + strlen("@@ -"), NULL, 10); taken + 1 < first;
                 taken++)
                buffer_append(&text, before + 2 * taken, 2);
            continue;
        }
        if (line[0] != '+')
            ck_assert_int_eq(before[2 * taken++], line[1]);
        if (line[0] != '-')
            buffer_printf(&text, "%s\n", line + 1);
        *ret_edits += line[0] != ' ';
    }
    buffer_append_text(&text, before + 2 * taken);
    return buffer_take(&text);
}

START_TEST(a_diff_is_shortest_and_turns_one_text_into_the_other)
{
    unsigned seed = 1;
    for (int round = 0; round < 500; round++) {
        AUTO_FREE char *before = random_text(&seed);
        AUTO_FREE char *after = random_text(&seed);
        AUTO_LIST StringList lines = {0};
        size_t edits;
        unified_diff(before, after, &lines);
        AUTO_FREE char *result = patched(before, &lines, &edits);
        ck_assert_str_eq(result, after);
        ck_assert_uint_eq(edits, fewest_edits(before, after));
    }
}
END_TEST

START_TEST(too_many_edits_replace_the_whole_middle)
{
    AUTO_BUFFER Buffer before = {0};
    AUTO_BUFFER Buffer after = {0};
    AUTO_LIST StringList lines = {0};
    for (int i = 0; i < 600; i++) {
        buffer_append_text(&before, "a\nx\n");
        buffer_append_text(&after, "b\nx\n");
    }
    size_t edits;
    unified_diff(before.data, after.data, &lines);
    AUTO_FREE char *result = patched(before.data, &lines, &edits);
    ck_assert(same_text(result, after.data));
    ck_assert_uint_eq(edits, 2398);
}
END_TEST

Suite *unified_suite(void)
{
    Suite *const suite = suite_create("unified");
    TCase *const tcase = tcase_create("unified");
    tcase_set_timeout(tcase, 60);
    tcase_add_loop_test(tcase, writes_hunks_with_three_lines_of_context, 0,
                        (int)COUNT_OF(examples));
    tcase_add_test(tcase, a_diff_is_shortest_and_turns_one_text_into_the_other);
    tcase_add_test(tcase, too_many_edits_replace_the_whole_middle);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(unified_suite)
