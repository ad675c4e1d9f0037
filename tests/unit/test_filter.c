/* The seccomp filter, interpreted here: a process that had installed it would need a tracer. */
#include "base/file.h"
#include "syscall/filter.h"
#include "syscall/table.h"
#include "unit.h"

#include <linux/audit.h>
#include <linux/seccomp.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define STOP (SECCOMP_RET_TRACE | FILTER_MARK)
#define X32_BIT 0x40000000

static uint32_t interpret(const Filter *filter, const struct seccomp_data *call)
{
    uint32_t value = 0;
    for (size_t at = 0;; at++) {
        if (at >= filter->length)
            ck_abort_msg("a jump leaves the program");
        const struct sock_filter step = filter->code[at];
        switch (step.code) {
        case BPF_RET | BPF_K:
            return step.k;
        case BPF_LD | BPF_W | BPF_ABS:
            memcpy(&value, (const char *)call + step.k, sizeof value);
            break;
        case BPF_JMP | BPF_JA:
            at += step.k;
            break;
        case BPF_JMP | BPF_JEQ:
            at += value == step.k ? step.jt : step.jf;
            break;
        case BPF_JMP | BPF_JGE:
            at += value >= step.k ? step.jt : step.jf;
            break;
        case BPF_JMP | BPF_JGT:
            at += value > step.k ? step.jt : step.jf;
            break;
        default:
            if (step.code != (BPF_JMP | BPF_JSET))
                ck_abort_msg("unknown instruction %#x", step.code);
            at += (value & step.k) ? step.jt : step.jf;
        }
    }
}

static const struct {
    struct seccomp_data call;
    FilterScope scope;
    uint32_t answer;
} calls[] = {
    {{.nr = SYS_getpid}, FILTER_EFFECTS, SECCOMP_RET_ALLOW},
    {{.nr = SYS_unlinkat}, FILTER_EFFECTS, STOP},
    {{.nr = SYS_openat, .args[2] = O_RDONLY}, FILTER_EFFECTS, SECCOMP_RET_ALLOW},
    {{.nr = SYS_openat, .args[2] = O_RDONLY}, FILTER_READS, STOP},
    {{.nr = SYS_openat, .args[2] = O_WRONLY}, FILTER_EFFECTS, STOP},
    {{.nr = SYS_openat, .args[2] = O_RDONLY | O_TRUNC}, FILTER_EFFECTS, STOP},
    {{.nr = SYS_openat, .args[2] = O_PATH | O_RDWR}, FILTER_EFFECTS, SECCOMP_RET_ALLOW},
    {{.nr = SYS_sendto}, FILTER_EFFECTS, SECCOMP_RET_ALLOW},
    {{.nr = SYS_sendto, .args[4] = 1ULL << 32}, FILTER_EFFECTS, STOP},
    {{.nr = 5000}, FILTER_EFFECTS, STOP},
    {{.nr = X32_BIT | SYS_unlinkat}, FILTER_EFFECTS, SECCOMP_RET_ERRNO | ENOSYS},
};

START_TEST(only_a_call_that_can_have_an_effect_stops)
{
    const Filter filter = filter_build(calls[_i].scope);
    struct seccomp_data call = calls[_i].call;
    call.arch = abi_audit_arch(ABI_NATIVE);
    ck_assert_uint_eq(interpret(&filter, &call), calls[_i].answer);
    free(filter.code);
}
END_TEST

static bool is_listed(const Trigger *trigger, uint32_t value)
{
    for (size_t i = 0; i < trigger->value_count; i++)
        if (trigger->values[i] == value)
            return true;
    return false;
}

static bool table_says_stop(const Syscall *row, uint64_t argument)
{
    if (!row || !row->decode)
        return !row;
    const uint32_t low = (uint32_t)argument;
    switch (row->stop.when) {
    case STOP_IF_WRITING:
        return !(low & O_PATH) && (low & (O_ACCMODE | O_CREAT | O_TRUNC));
    case STOP_IF_ANY_BITS:
        return low & row->stop.constant;
    case STOP_IF_ABOVE:
        return low > row->stop.constant;
    case STOP_IF_NOT_NULL:
        return argument != 0;
    case STOP_IF_POSITIVE:
        return (int32_t)low > 0;
    case STOP_IF_ONE_OF:
        return is_listed(&row->stop, low);
    case STOP_UNLESS_ONE_OF:
        return !is_listed(&row->stop, low);
    default:
        return row->stop.when == STOP_ALWAYS;
    }
}

static void check_against_table(const Filter *filter, Abi abi, int number, uint64_t argument)
{
    const Syscall *const row = syscall_by_number(abi, number);
    struct seccomp_data call = {.nr = number, .arch = abi_audit_arch(abi)};
    if (row && row->stop.operand)
        call.args[row->stop.operand - 1] = argument;
    if (interpret(filter, &call) != (table_says_stop(row, argument) ? STOP : SECCOMP_RET_ALLOW))
        ck_abort_msg("call %d of ABI %d, with %#llx", number, abi, (unsigned long long)argument);
}

START_TEST(every_number_gets_the_answer_of_its_row)
{
    static const uint64_t arguments[] = {0, 1, O_CREAT, O_PATH | O_RDWR, UINT32_MAX, 1ULL << 32};
    const Filter filter = filter_build(FILTER_EFFECTS);
    for (Abi abi = ABI_NATIVE; abi < ABI_COUNT; abi++) {
        for (int number = 0; abi_is_present(abi) && number <= LAST_KNOWN_NUMBER + 2; number++) {
            const Syscall *const row = syscall_by_number(abi, number);
            for (size_t i = 0; i < COUNT_OF(arguments); i++)
                check_against_table(&filter, abi, number, arguments[i]);
            for (size_t i = 0; row && i < row->stop.value_count; i++)
                check_against_table(&filter, abi, number, row->stop.values[i]);
        }
    }
    free(filter.code);
}
END_TEST

START_TEST(every_call_of_an_unknown_abi_stops)
{
    const Filter filter = filter_build(FILTER_EFFECTS);
    const struct seccomp_data call = {.nr = SYS_getpid, .arch = AUDIT_ARCH_ARM};
    ck_assert_uint_eq(interpret(&filter, &call), STOP);
    free(filter.code);
}
END_TEST

static const struct {
    struct seccomp_data call;
    bool stops;
} waits[] = {
    {{.nr = SYS_getpid}, false},
    {{.nr = SYS_epoll_pwait, .args[3] = 0}, false},
    {{.nr = SYS_epoll_pwait, .args[3] = UINT32_MAX}, true},
    {{.nr = SYS_rt_sigtimedwait}, true},
    {{.nr = SYS_recvfrom}, false},
    {{.nr = SYS_recvfrom, .args[3] = MSG_WAITALL}, true},
    {{.nr = SYS_write, .args[2] = 4096}, false},
    {{.nr = SYS_write, .args[2] = 4097}, true},
    {{.nr = SYS_writev}, true},
};

START_TEST(a_call_that_a_signal_can_end_is_noted)
{
    const Filter filter = filter_build_interruptible();
    ck_assert_uint_eq(interpret(&filter, &waits[_i].call),
                      waits[_i].stops ? SECCOMP_RET_TRACE | FILTER_MARK_INTERRUPTIBLE
                                      : SECCOMP_RET_ALLOW);
    free(filter.code);
}
END_TEST

static Suite *filter_suite(void)
{
    Suite *const suite = suite_create("filter");
    TCase *const tcase = tcase_create("filter");
    tcase_add_loop_test(tcase, only_a_call_that_can_have_an_effect_stops, 0, COUNT_OF(calls));
    tcase_add_test(tcase, every_number_gets_the_answer_of_its_row);
    tcase_add_test(tcase, every_call_of_an_unknown_abi_stops);
    tcase_add_loop_test(tcase, a_call_that_a_signal_can_end_is_noted, 0, COUNT_OF(waits));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(filter_suite)
