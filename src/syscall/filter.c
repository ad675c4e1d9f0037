#include "syscall/filter.h"

#include "base/file.h"
#include "syscall/table.h"

#include <linux/seccomp.h>

enum {
    X32_BIT = 0x40000000
};

#define RETURN_STOP (SECCOMP_RET_TRACE | FILTER_MARK)
#define RETURN_NO_SUCH_CALL (SECCOMP_RET_ERRNO | ENOSYS)

static const Trigger always = {.when = STOP_ALWAYS};
static const Trigger never = {.when = STOP_NEVER};

/* Call numbers from `first` up to the next range's. */
typedef struct {
    uint32_t first;
    const Trigger *trigger;
} Range;

static size_t emit(Filter *filter, uint16_t operation, uint32_t constant)
{
    APPEND(filter->code, filter->length, (struct sock_filter){operation, 0, 0, constant});
    return filter->length - 1;
}

/* Each branch skips that many instructions. */
static void emit_branch(Filter *filter, uint16_t test, uint32_t constant, size_t if_true,
                        size_t if_false)
{
    const size_t at = emit(filter, BPF_JMP | test | BPF_K, constant);
    filter->code[at].jt = (uint8_t)if_true;
    filter->code[at].jf = (uint8_t)if_false;
}

/* Points a far jump at the next instruction to be emitted. */
static void land(Filter *filter, size_t jump)
{
    filter->code[jump].k = (uint32_t)(filter->length - jump - 1);
}

static void emit_load(Filter *filter, size_t offset)
{
    emit(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset);
}

static size_t low_half(Operand operand)
{
    return offsetof(struct seccomp_data, args) + (operand - 1U) * sizeof(uint64_t);
}

static void emit_returns(Filter *filter, uint32_t first, uint32_t second)
{
    emit(filter, BPF_RET | BPF_K, first);
    emit(filter, BPF_RET | BPF_K, second);
}

static void emit_trigger(Filter *filter, const Trigger *trigger, uint32_t stop)
{
    if (trigger->when == STOP_ALWAYS || trigger->when == STOP_NEVER) {
        emit(filter, BPF_RET | BPF_K, trigger->when == STOP_ALWAYS ? stop : SECCOMP_RET_ALLOW);
        return;
    }
    /* Every test falls through to "allow", or skips that to "stop". */
    emit_load(filter, low_half(trigger->operand));
    switch (trigger->when) {
    case STOP_IF_WRITING:
        emit_branch(filter, BPF_JSET, O_PATH, 1, 0);
        emit_branch(filter, BPF_JSET, O_ACCMODE | O_CREAT | O_TRUNC, 1, 0);
        break;
    case STOP_IF_NOT_NULL:
        emit_branch(filter, BPF_JEQ, 0, 0, 3);
        emit_load(filter, low_half(trigger->operand) + sizeof(uint32_t));
        emit_branch(filter, BPF_JEQ, 0, 0, 1);
        break;
    case STOP_IF_POSITIVE:
        emit_branch(filter, BPF_JGT, INT32_MAX, 1, 0);
        emit_branch(filter, BPF_JEQ, 0, 0, 1);
        break;
    case STOP_IF_ANY_BITS:
        emit_branch(filter, BPF_JSET, trigger->constant, 1, 0);
        break;
    case STOP_IF_ABOVE:
        emit_branch(filter, BPF_JGT, trigger->constant, 1, 0);
        break;
    default:
        for (size_t i = 0; i < trigger->value_count; i++)
            emit_branch(filter, BPF_JEQ, trigger->values[i], trigger->value_count - i, 0);
    }
    if (trigger->when == STOP_UNLESS_ONE_OF)
        emit_returns(filter, stop, SECCOMP_RET_ALLOW);
    else
        emit_returns(filter, SECCOMP_RET_ALLOW, stop);
}

/* A binary search, so that the calls that are checked most, opens, take few steps. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void emit_search(Filter *filter, const Range *ranges, size_t count)
{
    if (count == 1) {
        emit_trigger(filter, ranges->trigger, RETURN_STOP);
        return;
    }
    const size_t half = count / 2;
    emit_branch(filter, BPF_JGE, ranges[half].first, 0, 1);
    const size_t to_upper_half = emit(filter, BPF_JMP | BPF_JA, 0);
    emit_search(filter, ranges, half);
    land(filter, to_upper_half);
    emit_search(filter, ranges + half, count - half);
}

static const Trigger *trigger_of(const Syscall *row, FilterScope scope)
{
    if (row && !row->decode) {
        const bool is_read = row->path || row->inspects == INSPECTS_LISTING;
        const bool is_wanted = scope == FILTER_INSPECTIONS || (scope == FILTER_READS && is_read);
        return row->inspects && is_wanted ? &always : &never;
    }
    if (!row || row->stop.when == STOP_ALWAYS ||
        (scope != FILTER_EFFECTS && row->stop.when == STOP_IF_WRITING))
        return &always;
    return row->stop.when == STOP_NEVER ? &never : &row->stop;
}

static void emit_abi(Filter *filter, Abi abi, FilterScope scope)
{
    Range ranges[LAST_KNOWN_NUMBER + 2];
    size_t count = 0;
    for (uint32_t number = 0; number < COUNT_OF(ranges); number++) {
        const Trigger *const trigger = trigger_of(syscall_by_number(abi, number), scope);
        if (count == 0 || ranges[count - 1].trigger != trigger)
            ranges[count++] = (Range){number, trigger};
    }
    emit_load(filter, offsetof(struct seccomp_data, nr));
    emit_branch(filter, BPF_JGE, X32_BIT, 0, 1);
    emit(filter, BPF_RET | BPF_K, RETURN_NO_SUCH_CALL);
    emit_search(filter, ranges, count);
}

Filter filter_build(FilterScope scope)
{
    Filter filter = {0};
    emit_load(&filter, offsetof(struct seccomp_data, arch));
    for (Abi abi = ABI_NATIVE; abi < ABI_COUNT; abi++) {
        if (!abi_is_present(abi))
            continue;
        emit_branch(&filter, BPF_JEQ, abi_audit_arch(abi), 1, 0);
        const size_t to_next_abi = emit(&filter, BPF_JMP | BPF_JA, 0);
        emit_abi(&filter, abi, scope);
        land(&filter, to_next_abi);
    }
    emit(&filter, BPF_RET | BPF_K, RETURN_STOP);
    return filter;
}

bool filter_always_stops(const RawCall *call)
{
    const Syscall *const row = syscall_by_number(call->abi, call->number);
    if (!row || !row->intercepted)
        return true;
    const Trigger *const trigger = row->interruptible;
    if (trigger && trigger->when == STOP_IF_ABOVE)
        return (uint32_t)call->arguments[trigger->operand - 1] > trigger->constant;
    return trigger && trigger->when == STOP_ALWAYS;
}

Filter filter_build_interruptible(void)
{
    Filter filter = {0};
    emit_load(&filter, offsetof(struct seccomp_data, nr));
    const Syscall *row = NULL;
    for (size_t i = 0; (row = syscall_at(i)); i++) {
        if (!row->interruptible)
            continue;
        emit_branch(&filter, BPF_JEQ, (uint32_t)row->numbers[ABI_NATIVE], 1, 0);
        const size_t to_next_call = emit(&filter, BPF_JMP | BPF_JA, 0);
        emit_trigger(&filter, row->interruptible, SECCOMP_RET_TRACE | FILTER_MARK_INTERRUPTIBLE);
        land(&filter, to_next_call);
    }
    emit(&filter, BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    return filter;
}

/* It is kept short, because it has to fit in the little room below a tracee's stack. */
Filter filter_build_writes(Abi abi, int fd)
{
    const Syscall *rows[32];
    size_t count = 0;
    for (size_t row = 0; row < syscall_count && count < COUNT_OF(rows); row++)
        if (syscalls[row].intercepted && syscalls[row].numbers[abi] != NO_NUMBER)
            rows[count++] = &syscalls[row];

    Filter filter = {0};
    emit_load(&filter, offsetof(struct seccomp_data, arch));
    emit_branch(&filter, BPF_JEQ, abi_audit_arch(abi), 0, count + 1);
    emit_load(&filter, offsetof(struct seccomp_data, nr));
    /* The descriptor is the first argument, or else the third. */
    for (size_t i = 0; i < count; i++)
        emit_branch(&filter, BPF_JEQ, (uint32_t)rows[i]->numbers[abi],
                    count - i + (rows[i]->intercepted == ARG(0) ? 2 : 0), 0);
    emit(&filter, BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    emit_load(&filter, low_half(ARG(2)));
    emit(&filter, BPF_JMP | BPF_JA, 1);
    emit_load(&filter, low_half(ARG(0)));
    emit_branch(&filter, fd < 0 ? BPF_JGE : BPF_JEQ, fd < 0 ? 0 : (uint32_t)fd, 1, 0);
    emit_returns(&filter, SECCOMP_RET_ALLOW, RETURN_STOP);
    return filter;
}
