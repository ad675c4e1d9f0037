/* Prints doc/syscalls.md from the table of system calls. */
#include <stdio.h>
#include <stdlib.h>

#include "syscall/decode.h"
#include "syscall/table.h"

enum {
    LINE_WIDTH = 100
};

static const char introduction[] =
    "# System calls\n"
    "\n"
    "<!-- Made by tests/tracees/list_syscalls from the tables in src/syscall. -->\n"
    "\n"
    "Every call up to number %d is in one of the two lists below. A later one that the kernel has\n"
    "is refused with ENOSYS and is a gap. x32 calls get ENOSYS. See also [limits.md](limits.md).\n"
    "\n"
    "## Calls that stop\n"
    "\n"
    "Arguments count from 1. With `--hide` or `--reads`, reads stop too. A watched descriptor is "
    "a\n"
    "datagram socket that is connected to the outside, or a privileged netlink socket.\n"
    "\n"
    "| call | x86-64 | i386 | aarch64 | stops | purpose |\n"
    "| --- | --- | --- | --- | --- | --- |\n";

static const char *purpose_of(const Syscall *row)
{
    static const struct {
        void (*decode)(Call *call);
        const char *purpose;
    } purposes[] = {
        {decode_exec, "to record the command"},
        {decode_clone, "to keep the child traced, and to note a new root"},
        {decode_clone3, "to keep the child traced, and to note a new root"},
        {decode_chroot, "to note the new root"},
        {decode_prctl, "to keep the process readable"},
        {decode_seccomp, "refused, as a gap"},
        {decode_open_by_handle, "refused, as a gap"},
        {decode_wait, "to keep LeakSanitizer working"},
        {decode_timed_wait, "to keep its timeout"},
        {decode_unavailable, "refused with ENOSYS"},
        {decode_dup, "to watch the copy"},
        {decode_unshare, "to note the new namespaces"},
    };
    for (size_t i = 0; i < sizeof purposes / sizeof *purposes; i++)
        if (purposes[i].decode == row->decode)
            return purposes[i].purpose;
    return "judged";
}

static void print_trigger(const Syscall *row)
{
    static const char *const conditions[] = {
        [STOP_IF_WRITING] = "asks to write, create or truncate",
        [STOP_IF_ANY_BITS] = "has certain flags",
        [STOP_IF_NOT_NULL] = "is not null",
        [STOP_IF_POSITIVE] = "is positive",
        [STOP_IF_ONE_OF] = "has certain values",
        [STOP_UNLESS_ONE_OF] = "is not known to be harmless",
    };
    if (row->stop.when == STOP_ALWAYS)
        printf("always");
    else if (row->stop.when != STOP_NEVER)
        printf("if argument %d %s%s", row->stop.operand, conditions[row->stop.when],
               row->intercepted ? ", or " : "");
    if (row->intercepted)
        printf("on a watched descriptor");
}

static void print_row(const Syscall *row)
{
    printf("| `%s` | ", row->name);
    for (size_t abi = 0; abi < ABI_COUNT; abi++)
        if (row->numbers[abi] == NO_NUMBER)
            printf("- | ");
        else
            printf("%d | ", row->numbers[abi]);
    print_trigger(row);
    printf(" | %s |\n", purpose_of(row));
}

int main(void)
{
    printf(introduction, LAST_KNOWN_NUMBER);
    for (size_t i = 0; i < syscall_count; i++)
        print_row(&syscalls[i]);
    puts("\n## Calls that never stop\n\n"
         "Each only reads, changes only its own process, is no longer in the kernel, or acts\n"
         "through a descriptor whose opening was judged.\n");
    int column = 0;
    for (size_t i = 0; i < harmless_syscall_count; i++) {
        const bool is_last = i + 1 == harmless_syscall_count;
        column +=
            printf("%s`%s`%c", column ? " " : "", harmless_syscalls[i].name, is_last ? '.' : ',');
        if (is_last || column > LINE_WIDTH - 20) {
            putchar('\n');
            column = 0;
        }
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
