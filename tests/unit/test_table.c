#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "syscall/decode.h"
#include "syscall/table.h"
#include "unit.h"

/* aarch64 uses the generic header, which every machine has, with these options. */
static const char *const header_options[ABI_COUNT] = {
    [ABI_X86_64] = "-include asm/unistd_64.h",
    [ABI_I386] = "-include asm/unistd_32.h",
    [ABI_AARCH64] = "-D__ARCH_WANT_RENAMEAT -D__ARCH_WANT_NEW_STAT -D__ARCH_WANT_SET_GET_RLIMIT "
                    "-D__ARCH_WANT_SYS_CLONE3 -D__ARCH_WANT_MEMFD_SECRET "
                    "-include asm-generic/unistd.h",
};

/* A line "NAME NUMBER" for each call. The second pass expands numbers that are macros too. */
static FILE *list_kernel_calls(Abi abi)
{
    AUTO_FREE char *command = format_text(
        "cc -E -dM %s -xc /dev/null | sed -n 's/^#define __NR_\\([a-z_0-9]*\\) .*/\\1 __NR_\\1/p' |"
        "grep -v -e ^syscalls -e ^arch_specific | cc -E -P %s -xc -",
        header_options[abi], header_options[abi]);
    FILE *const calls = popen(command, "re"); /* NOLINT(cert-env33-c) */
    ck_assert_ptr_nonnull(calls);
    return calls;
}

static size_t rows_with_number(Abi abi, int number)
{
    size_t count = 0;
    for (size_t i = 0; syscall_at(i); i++)
        count += syscall_at(i)->numbers[abi] == number;
    return count;
}

START_TEST(the_table_agrees_with_the_kernel_headers)
{
    const Abi abi = (Abi)_i;
    FILE *const header = list_kernel_calls(abi);
    bool is_in_header[LAST_KNOWN_NUMBER + 1] = {false};
    int highest = 0;
    for (char name[256]; fgets(name, sizeof name, header);) {
        char *const blank = strchr(name, ' ');
        const int number = blank ? (int)strtol(blank, NULL, 10) : NO_NUMBER;
        if (!blank || number > LAST_KNOWN_NUMBER)
            continue;
        *blank = '\0';
        ck_assert_msg(syscall_number(abi, name) == number, "%s should be %d", name, number);
        is_in_header[number] = true;
        highest = number > highest ? number : highest;
    }
    pclose(header);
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
    for (size_t i = 0; syscall_at(i); i++) {
        const Syscall *const row = syscall_at(i);
        ck_assert((row->decode != NULL) == (i < syscall_count));
        ck_assert_ptr_eq(syscall_by_name(row->name), row);
        ck_assert_ptr_eq(syscall_by_number((Abi)_i, row->numbers[_i]),
                         row->numbers[_i] == NO_NUMBER ? NULL : row);
    }
    ck_assert_ptr_null(syscall_by_number((Abi)_i, LAST_KNOWN_NUMBER + 1));
}
END_TEST

static bool has_call(Abi abi, const char *name)
{
    const Syscall *const row = syscall_by_name(name);
    return row && (row->numbers[abi] != NO_NUMBER ||
                   (row->successor && syscall_number(abi, row->successor) != NO_NUMBER));
}

START_TEST(a_row_names_only_calls_that_its_abi_can_make)
{
    const Abi abi = (Abi)_i;
    for (size_t i = 0; syscall_at(i); i++) {
        const Syscall *const row = syscall_at(i);
        if (row->numbers[abi] == NO_NUMBER)
            continue;
        ck_assert_msg(!row->by_path || has_call(abi, row->by_path), "%s", row->name);
        ck_assert_msg(!row->piece || has_call(abi, row->piece), "%s", row->name);
        ck_assert_msg(!row->signature || has_call(ABI_NATIVE, row->name), "%s", row->name);
    }
}
END_TEST

START_TEST(the_tracer_can_make_each_call_that_changes_mounts)
{
    for (size_t i = 0; i < syscall_count; i++) {
        const Syscall *const row = &syscalls[i];
        if (row->decode == decode_mount || row->decode == decode_mount_move ||
            row->decode == decode_unmount)
            ck_assert_msg(row->signature != NULL, "%s has no signature", row->name);
    }
}
END_TEST

static Suite *table_suite(void)
{
    Suite *const suite = suite_create("table");
    TCase *const tcase = tcase_create("table");
    tcase_add_loop_test(tcase, the_table_agrees_with_the_kernel_headers, ABI_NATIVE, ABI_COUNT);
    tcase_add_loop_test(tcase, each_number_is_classed_once, 0, ABI_COUNT);
    tcase_add_loop_test(tcase, rows_are_found_by_name_and_by_number, 0, ABI_COUNT);
    tcase_add_loop_test(tcase, a_row_names_only_calls_that_its_abi_can_make, 0, ABI_COUNT);
    tcase_add_test(tcase, the_tracer_can_make_each_call_that_changes_mounts);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(table_suite)
