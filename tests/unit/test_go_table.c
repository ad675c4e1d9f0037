#include "base/buffer.h"
#include "stack/go_table.h"
#include "unit.h"

#include <string.h>

enum {
    TEXT = 0x401000,
    LEAF = 0x10, /* two functions, from the start of the text */
    TEST = 0x20,
    END = 0x120,
    TEXT_FIELD = 24,
    FIRST_TABLE_FIELD = 32,
};

static const uint32_t magics[] = {0xfffffff0, 0xfffffff1};

#define ADD(type, out, ...) buffer_append(out, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static void begin_table(Buffer *out, size_t number)
{
    const uint64_t offset = out->length;
    memcpy(out->data + FIRST_TABLE_FIELD + number * sizeof offset, &offset, sizeof offset);
}

static void add_function(Buffer *out, bool is_newer, uint32_t name, const uint32_t tables[4])
{
    ADD(uint32_t, out, 0, name, 0, 0, tables[0], tables[1], tables[2], 3, 0);
    if (is_newer)
        ADD(uint32_t, out, 1);
    ADD(uint32_t, out, 0, 0, 0, tables[3]);
}

/* m.TestSaves is at line 7 of m_test.go, but for 0x10 to 0x1f, inlined from line 300 of os.go. */
static Buffer make_section(bool is_newer)
{
    Buffer out = {0};
    ADD(uint32_t, &out, magics[is_newer], 0x08010000);
    ADD(uint64_t, &out, 2, 2, TEXT, 0, 0, 0, 0, 0);
    begin_table(&out, 0);
    buffer_append(&out, "m.leaf\0m.TestSaves", 19);
    begin_table(&out, 1);
    ADD(uint32_t, &out, 0, 10);
    begin_table(&out, 2);
    buffer_append(&out, "m_test.go\0os.go", 16);
    begin_table(&out, 3);
    ADD(uint8_t, &out, 0);
    ADD(uint8_t, &out, 2, 16, 0);                                 /* 1: all zero */
    ADD(uint8_t, &out, 2, 4, 64, 0xfc, 1, 0);                     /* 4: frame sizes */
    ADD(uint8_t, &out, 2, 16, 2, 16, 1, 0xe0, 1, 0);              /* 10: files */
    ADD(uint8_t, &out, 16, 16, 0xca, 4, 16, 0xc9, 4, 0xe0, 1, 0); /* 18: lines */
    ADD(uint8_t, &out, 0, 16, 2, 16, 1, 0xe0, 1, 0);              /* 28: inlining */
    begin_table(&out, 4);
    ADD(uint32_t, &out, LEAF, 24, TEST, is_newer ? 80 : 76, END, 0);
    add_function(&out, is_newer, 0, (uint32_t[]){1, 1, 1, 0});
    add_function(&out, is_newer, 7, (uint32_t[]){4, 10, 18, 28});
    return out;
}

static bool find(const Buffer *section, uint64_t address, GoLocation *ret_location)
{
    GoTable table;
    return go_table_parse((ElfBytes){section->data, section->length, 0}, 0x1000, &table) &&
           go_table_find(&table, address, ret_location);
}

START_TEST(an_address_gives_function_file_and_line)
{
    AUTO_BUFFER Buffer section = make_section(_i);
    GoLocation where;
    ck_assert(find(&section, TEXT + END - 1, &where));
    ck_assert_str_eq(where.function, "m.TestSaves");
    ck_assert_str_eq(where.file, "m_test.go");
    ck_assert_uint_eq(where.line, 7);
    ck_assert_ptr_null(where.inlined_file);
    ck_assert(where.has_frame);
    ck_assert(find(&section, TEXT + TEST - 1, &where));
    ck_assert_str_eq(where.function, "m.leaf");
    ck_assert(!where.has_frame);
    ck_assert(!find(&section, TEXT + LEAF - 1, &where));
    ck_assert(!find(&section, TEXT + END, &where));
}
END_TEST

START_TEST(inlined_code_leaves_the_function_its_own_file)
{
    AUTO_BUFFER Buffer section = make_section(_i);
    GoLocation where;
    ck_assert(find(&section, TEXT + TEST + 0x10, &where));
    ck_assert_str_eq(where.file, "m_test.go");
    ck_assert_uint_eq(where.line, 7);
    ck_assert_str_eq(where.inlined_file, "os.go");
    ck_assert_uint_eq(where.inlined_line, 300);
}
END_TEST

START_TEST(the_start_of_the_text_may_be_left_out)
{
    AUTO_BUFFER Buffer section = make_section(true);
    memset(section.data + TEXT_FIELD, 0, sizeof(uint64_t));
    GoLocation where;
    ck_assert(find(&section, 0x1000 + TEST, &where));
    ck_assert_str_eq(where.function, "m.TestSaves");
}
END_TEST

START_TEST(an_older_layout_is_refused)
{
    AUTO_BUFFER Buffer section = make_section(false);
    section.data[0] = (char)0xfa;
    GoLocation where;
    ck_assert(!find(&section, TEXT + TEST, &where));
}
END_TEST

/* The copy has no spare room, so that the sanitizers see any read beyond it. */
static void assert_stays_inside(const Buffer *section, size_t size)
{
    AUTO_FREE char *bytes = allocate_zeroed(size + 1, 1);
    memcpy(bytes, section->data, size);
    GoLocation where;
    if (!find(&(Buffer){bytes, size, size + 1}, TEXT + TEST + 0x10, &where))
        return;
    const char *const texts[] = {where.function, where.file, where.inlined_file};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ck_assert(!texts[i] || (texts[i] >= bytes && texts[i] + strlen(texts[i]) <= bytes + size));
}

START_TEST(damage_never_leads_outside_the_section)
{
    static const uint8_t replacements[] = {0, 1, 0x7f, 0x80, 0xff};
    AUTO_BUFFER Buffer section = make_section(_i);
    for (size_t at = 0; at < section.length; at++) {
        assert_stays_inside(&section, at);
        const char original = section.data[at];
        for (size_t i = 0; i < COUNT_OF(replacements); i++) {
            section.data[at] = (char)replacements[i];
            assert_stays_inside(&section, section.length);
        }
        section.data[at] = original;
    }
}
END_TEST

static Suite *go_table_suite(void)
{
    Suite *const suite = suite_create("go_table");
    TCase *const tcase = tcase_create("go_table");
    tcase_add_loop_test(tcase, an_address_gives_function_file_and_line, 0, COUNT_OF(magics));
    tcase_add_loop_test(tcase, inlined_code_leaves_the_function_its_own_file, 0, COUNT_OF(magics));
    tcase_add_loop_test(tcase, damage_never_leads_outside_the_section, 0, COUNT_OF(magics));
    tcase_add_test(tcase, the_start_of_the_text_may_be_left_out);
    tcase_add_test(tcase, an_older_layout_is_refused);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(go_table_suite)
