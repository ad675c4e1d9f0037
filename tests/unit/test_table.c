#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "syscall/table.h"
#include "unit.h"

/* Where distributions keep them. */
static FILE *open_kernel_header(Abi abi)
{
    static const char *const directories[] = {"/usr/include/x86_64-linux-gnu", "/usr/include"};
    FILE *header = NULL;
    for (size_t i = 0; !header && i < sizeof directories / sizeof *directories; i++) {
        char path[128];
        snprintf(path, sizeof path, "%s/asm/unistd_%d.h", directories[i],
                 abi == ABI_I386 ? 32 : 64);
        header = fopen(path, "re");
    }
    ck_assert_msg(header != NULL, "the kernel's headers are not installed");
    return header;
}

static size_t rows_with_number(Abi abi, int number)
{
    size_t count = 0;
    for (size_t row = 0; row < syscall_count; row++)
        count += syscalls[row].numbers[abi] == number;
    for (size_t row = 0; row < harmless_syscall_count; row++)
        count += harmless_syscalls[row].numbers[abi] == number;
    return count;
}

START_TEST(the_table_agrees_with_the_kernel_headers)
{
    const Abi abi = (Abi)_i;
    FILE *const header = open_kernel_header(abi);
    bool is_in_header[LAST_KNOWN_NUMBER + 1] = {false};
    int highest = 0;
    for (char line[256]; fgets(line, sizeof line, header);) {
        const char *const name = after_prefix(line, "#define __NR_");
        char *const blank = name ? strchr(name, ' ') : NULL;
        const int number = blank ? (int)strtol(blank, NULL, 10) : NO_NUMBER;
        if (!blank || number > LAST_KNOWN_NUMBER)
            continue;
        *blank = '\0';
        ck_assert_msg(syscall_number(abi, name) == number, "%s should be %d", name, number);
        is_in_header[number] = true;
        highest = number > highest ? number : highest;
    }
    fclose(header);
    ck_assert_int_ge(highest, 440);

    /* uretprobe and uprobe came late, and were put below the shared numbers. */
    for (int number = 0; number <= highest; number++)
        ck_assert_msg(is_in_header[number] || rows_with_number(abi, number) == 0 || number == 335 ||
                          number == 336,
                      "the kernel has no call %d", number);
}
END_TEST

START_TEST(each_number_is_classed_once)
{
    enum {
        FIRST_SHARED_NUMBER = 424
    };
    for (int number = 0; number <= LAST_KNOWN_NUMBER; number++) {
        const size_t rows = rows_with_number((Abi)_i, number);
        ck_assert_msg(rows == 1 || (rows == 0 && number < FIRST_SHARED_NUMBER),
                      "call %d has %zu rows", number, rows);
    }
}
END_TEST

START_TEST(rows_are_found_by_name_and_by_number)
{
    for (size_t i = 0; i < syscall_count; i++) {
        const Syscall *const row = &syscalls[i];
        ck_assert(row->decode != NULL);
        ck_assert_ptr_eq(syscall_by_name(row->name), row);
        ck_assert_ptr_eq(syscall_by_number((Abi)_i, row->numbers[_i]),
                         row->numbers[_i] == NO_NUMBER ? NULL : row);
    }
    ck_assert_ptr_null(syscall_by_number((Abi)_i, LAST_KNOWN_NUMBER + 1));
}
END_TEST

static Suite *table_suite(void)
{
    Suite *const suite = suite_create("table");
    TCase *const tcase = tcase_create("table");
    tcase_add_loop_test(tcase, the_table_agrees_with_the_kernel_headers, 0, ABI_COUNT);
    tcase_add_loop_test(tcase, each_number_is_classed_once, 0, ABI_COUNT);
    tcase_add_loop_test(tcase, rows_are_found_by_name_and_by_number, 0, ABI_COUNT);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(table_suite)
