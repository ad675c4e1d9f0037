#include "syscall/table.h"

#include "syscall/decode.h"

const Syscall *syscall_at(size_t index)
{
    if (index < syscall_count)
        return &syscalls[index];
    index -= syscall_count;
    return index < harmless_syscall_count ? &harmless_syscalls[index] : NULL;
}

const Syscall *syscall_by_number(Abi abi, long number)
{
    static const Syscall *index[ABI_COUNT][LAST_KNOWN_NUMBER + 1];
    static bool is_indexed;
    const Syscall *row = NULL;
    for (size_t i = 0; !is_indexed && (row = syscall_at(i)); i++)
        for (size_t each = 0; each < ABI_COUNT; each++)
            if (row->numbers[each] != NO_NUMBER)
                index[each][row->numbers[each]] = row;
    is_indexed = true;
    return number >= 0 && number <= LAST_KNOWN_NUMBER ? index[abi][number] : NULL;
}

const Syscall *syscall_by_name(const char *name)
{
    const Syscall *row = NULL;
    for (size_t i = 0; (row = syscall_at(i)); i++)
        if (same_text(row->name, name))
            break;
    return row;
}

int syscall_number(Abi abi, const char *name)
{
    const Syscall *const row = syscall_by_name(name);
    return row ? row->numbers[abi] : NO_NUMBER;
}

static void decode_multiplexed(Call *call)
{
    call->syscall = syscall_by_name(call->multiplexed);
    call->syscall->decode(call);
    if (call->kind == CALL_TIMED_WAIT) /* its timeout is not where the row says */
        call->kind = CALL_PLAIN;
}

Call *call_decode(RunResources *resources, const Tracee *tracee, const RawCall *raw)
{
    const Syscall *const row = syscall_by_number(raw->abi, raw->number);
    Call *const call = call_new(resources, tracee, row);
    call->raw = *raw;
    if (row && row->decode)
        row->decode(call);
    else if (row && row->inspects && (resources->redirection || resources->decodes_reads))
        decode_inspection(call);
    else
        decode_unknown(call);
    if (call->multiplexed)
        decode_multiplexed(call);
    return call;
}
