#include "syscall/table.h"

#include "base/text.h"

const Syscall *syscall_by_number(Abi abi, long number)
{
    static const Syscall *index[ABI_COUNT][LAST_KNOWN_NUMBER + 1];
    static bool is_indexed;
    for (size_t row = 0; !is_indexed && row < syscall_count; row++)
        for (size_t each = 0; each < ABI_COUNT; each++)
            if (syscalls[row].numbers[each] != NO_NUMBER)
                index[each][syscalls[row].numbers[each]] = &syscalls[row];
    is_indexed = true;
    return number >= 0 && number <= LAST_KNOWN_NUMBER ? index[abi][number] : NULL;
}

const Syscall *syscall_by_name(const char *name)
{
    for (size_t row = 0; row < syscall_count; row++)
        if (same_text(syscalls[row].name, name))
            return &syscalls[row];
    return NULL;
}

int syscall_number(Abi abi, const char *name)
{
    const Syscall *const syscall = syscall_by_name(name);
    for (size_t row = 0; !syscall && row < harmless_syscall_count; row++)
        if (same_text(harmless_syscalls[row].name, name))
            return harmless_syscalls[row].numbers[abi];
    return syscall ? syscall->numbers[abi] : NO_NUMBER;
}
