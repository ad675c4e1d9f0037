#include "syscall/filter.h"

#include "base/file.h"
#include "syscall/table.h"

#include <linux/seccomp.h>

enum {
    X32_BIT = 0x40000000,
    LONGEST_BRANCH = UINT8_MAX - 1, /* one is kept for a jump that the other branch may need */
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

/*
 * The kernel compiles a filter at each start, in a time that grows with its length. So a program
 * is written from its end, where each branch knows its targets and can share them. A `Label` is the
 * number of instructions from one to the end.
 */
typedef size_t Label;

static Label prepend(Filter *filter, struct sock_filter instruction)
{
    APPEND(filter->code, filter->length, instruction);
    return filter->length;
}

static Filter reversed(Filter filter)
{
    for (size_t i = 0; i < filter.length / 2; i++) {
        const struct sock_filter kept = filter.code[i];
        filter.code[i] = filter.code[filter.length - 1 - i];
        filter.code[filter.length - 1 - i] = kept;
    }
    return filter;
}

static Label jump(Filter *filter, Label target)
{
    return prepend(filter, (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA,
                                                        (uint32_t)(filter->length - target)));
}

static Label within_reach(Filter *filter, Label target)
{
    return filter->length - target <= LONGEST_BRANCH ? target : jump(filter, target);
}

static Label branch(Filter *filter, uint16_t test, uint32_t constant, Label if_true, Label if_false)
{
    if_true = within_reach(filter, if_true);
    if_false = within_reach(filter, if_false);
    return prepend(filter, (struct sock_filter)BPF_JUMP(BPF_JMP | test | BPF_K, constant,
                                                        (uint8_t)(filter->length - if_true),
                                                        (uint8_t)(filter->length - if_false)));
}

static Label load(Filter *filter, size_t offset, Label next)
{
    if (next != filter->length)
        jump(filter, next);
    return prepend(filter,
                   (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset));
}

static Label answer(Filter *filter, uint32_t value)
{
    const struct sock_filter wanted = BPF_STMT(BPF_RET | BPF_K, value);
    Label *const latest = value == SECCOMP_RET_ALLOW ? &filter->allow : &filter->refuse;
    if (!*latest || filter->length - *latest >= LONGEST_BRANCH ||
        filter->code[*latest - 1].k != value)
        *latest = prepend(filter, wanted);
    return *latest;
}

static size_t low_half(Operand operand)
{
    return offsetof(struct seccomp_data, args) + (operand - 1U) * sizeof(uint64_t);
}

static Label one_of(Filter *filter, const Trigger *trigger, Label if_listed, Label otherwise)
{
    for (size_t i = trigger->value_count; i-- > 0;)
        otherwise = branch(filter, BPF_JEQ, trigger->values[i], if_listed, otherwise);
    return otherwise;
}

/* With the low half of the trigger's argument loaded. */
static Label test_argument(Filter *filter, const Trigger *trigger, Label stop, Label allow)
{
    switch (trigger->when) {
    case STOP_IF_WRITING:
        return branch(filter, BPF_JSET, O_PATH, allow,
                      branch(filter, BPF_JSET, O_ACCMODE | O_CREAT | O_TRUNC, stop, allow));
    case STOP_IF_NOT_NULL:
        return branch(filter, BPF_JEQ, 0,
                      load(filter, low_half(trigger->operand) + sizeof(uint32_t),
                           branch(filter, BPF_JEQ, 0, allow, stop)),
                      stop);
    case STOP_IF_POSITIVE:
        return branch(filter, BPF_JGT, INT32_MAX, allow, branch(filter, BPF_JEQ, 0, allow, stop));
    case STOP_IF_ANY_BITS:
        return branch(filter, BPF_JSET, trigger->constant, stop, allow);
    case STOP_IF_ABOVE:
        return branch(filter, BPF_JGT, trigger->constant, stop, allow);
    case STOP_UNLESS_ONE_OF:
        return one_of(filter, trigger, allow, stop);
    default:
        return one_of(filter, trigger, stop, allow);
    }
}

static Label test_trigger(Filter *filter, const Trigger *trigger, uint32_t stop_value)
{
    if (trigger->when == STOP_ALWAYS || trigger->when == STOP_NEVER)
        return answer(filter, trigger->when == STOP_ALWAYS ? stop_value : SECCOMP_RET_ALLOW);
    const Label stop = answer(filter, stop_value);
    const Label allow = answer(filter, SECCOMP_RET_ALLOW);
    return load(filter, low_half(trigger->operand), test_argument(filter, trigger, stop, allow));
}

/* A binary search, so that the calls that are checked most, opens, take few steps. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static Label search(Filter *filter, const Range *ranges, size_t count)
{
    if (count == 1)
        return test_trigger(filter, ranges->trigger, RETURN_STOP);
    const size_t half = count / 2;
    const Label upper = search(filter, ranges + half, count - half);
    const Label lower = search(filter, ranges, half);
    return branch(filter, BPF_JGE, ranges[half].first, upper, lower);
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

static Label test_abi(Filter *filter, Abi abi, FilterScope scope)
{
    Range ranges[LAST_KNOWN_NUMBER + 2];
    size_t count = 0;
    for (uint32_t number = 0; number < COUNT_OF(ranges); number++) {
        const Trigger *const trigger = trigger_of(syscall_by_number(abi, number), scope);
        if (count == 0 || ranges[count - 1].trigger != trigger)
            ranges[count++] = (Range){number, trigger};
    }
    const Label known = search(filter, ranges, count);
    return load(filter, offsetof(struct seccomp_data, nr),
                branch(filter, BPF_JGE, X32_BIT, answer(filter, RETURN_NO_SUCH_CALL), known));
}

Filter filter_build(FilterScope scope)
{
    Filter filter = {0};
    Label next = answer(&filter, RETURN_STOP);
    for (Abi abi = ABI_COUNT; abi-- > ABI_NATIVE;)
        if (abi_is_present(abi))
            next =
                branch(&filter, BPF_JEQ, abi_audit_arch(abi), test_abi(&filter, abi, scope), next);
    load(&filter, offsetof(struct seccomp_data, arch), next);
    return reversed(filter);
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
    Label next = answer(&filter, SECCOMP_RET_ALLOW);
    const Syscall *row = NULL;
    for (size_t i = 0; (row = syscall_at(i)); i++)
        if (row->interruptible)
            next = branch(&filter, BPF_JEQ, (uint32_t)row->numbers[ABI_NATIVE],
                          test_trigger(&filter, row->interruptible,
                                       SECCOMP_RET_TRACE | FILTER_MARK_INTERRUPTIBLE),
                          next);
    load(&filter, offsetof(struct seccomp_data, nr), next);
    return reversed(filter);
}

/* It is kept short, because it has to fit in the little room below a tracee's stack. */
Filter filter_build_writes(Abi abi, int fd)
{
    Filter filter = {0};
    const Label stop = answer(&filter, RETURN_STOP);
    const Label allow = answer(&filter, SECCOMP_RET_ALLOW);
    const Label compare = fd < 0 ? stop : branch(&filter, BPF_JEQ, (uint32_t)fd, stop, allow);
    /* The descriptor is the first argument, or else the third. */
    const Label in_first = load(&filter, low_half(ARG(0)), compare);
    const Label in_third = load(&filter, low_half(ARG(2)), compare);
    Label next = allow;
    for (const Syscall *row = syscalls; row < syscalls + syscall_count; row++)
        if (row->intercepted && row->numbers[abi] != NO_NUMBER)
            next = branch(&filter, BPF_JEQ, (uint32_t)row->numbers[abi],
                          row->intercepted == ARG(0) ? in_first : in_third, next);
    next = load(&filter, offsetof(struct seccomp_data, nr), next);
    load(&filter, offsetof(struct seccomp_data, arch),
         branch(&filter, BPF_JEQ, abi_audit_arch(abi), next, allow));
    return reversed(filter);
}
