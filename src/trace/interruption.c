#include "trace/interruption.h"

#include "base/file.h"
#include "base/text.h"
#include "syscall/decode.h"
#include "syscall/table.h"
#include "tracee/memory.h"

#include <limits.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/xattr.h>

enum {
    LARGEST_TRANSFER = 0x7ffff000 /* the kernel's own limit on one call */
};

/* Finds the buffer that holds the byte after the first `done`, as {address, size}. */
static bool find_rest(pid_t tid, const RawCall *call, Layout layout, uint64_t done,
                      uint64_t ret_rest[2])
{
    uint64_t header[4] = {0, 0, call->arguments[1], call->arguments[2]};
    if (layout == LAYOUT_MSGHDR &&
        memory_read_words(tid, call->abi, call->arguments[1], header, COUNT_OF(header)) < 0)
        return false;
    const uint64_t count = layout == LAYOUT_NONE ? 1 : header[3];
    for (uint64_t i = 0; i < count && i < IOV_MAX; i++) {
        memcpy(ret_rest, header + 2, 2 * sizeof *ret_rest);
        if (layout != LAYOUT_NONE &&
            memory_read_words(tid, call->abi, header[2] + i * 2 * abi_word_size(call->abi),
                              ret_rest, 2) < 0)
            return false;
        if (done < ret_rest[1]) {
            ret_rest[0] += done;
            ret_rest[1] -= done;
            return true;
        }
        done -= ret_rest[1];
    }
    return false;
}

/* A plain read would lose the descriptors that such a message can bring. */
static bool receives_control(pid_t tid, const RawCall *call, const Syscall *row)
{
    uint64_t header[5]; /* a msghdr, as far as msg_control */
    return row->layout == LAYOUT_MSGHDR && row->receives &&
           (memory_read_words(tid, call->abi, call->arguments[1], header, COUNT_OF(header)) < 0 ||
            header[4] != 0);
}

static bool next_piece(pid_t tid, const RawCall *call, uint64_t done, RawCall *ret_piece)
{
    const Syscall *const row = syscall_by_number(call->abi, call->number);
    uint64_t rest[2];
    if (!row || !row->piece || done >= LARGEST_TRANSFER || receives_control(tid, call, row) ||
        !find_rest(tid, call, row->layout, done, rest))
        return false;
    const int flags = row->flags ? (int)call->arguments[row->flags - 1] : 0;
    *ret_piece =
        (RawCall){call->abi,
                  syscall_number(call->abi, row->piece),
                  {call->arguments[0], rest[0], rest[1], (uint32_t)(flags & ~MSG_FASTOPEN)}};
    return !(flags & (MSG_DONTWAIT | MSG_PEEK)) && (!row->receives || (flags & MSG_WAITALL));
}

/* Older kernels call both kinds of Unix socket "UNIX". */
static bool is_stream_socket(pid_t pid, int fd)
{
    AUTO_CLOSE int copy = proc_copy_descriptor(pid, fd);
    int type = 0;
    socklen_t size = sizeof type;
    return getsockopt(copy, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

static bool is_blocking_stream(const Task *task, int fd)
{
    const pid_t tid = task->tid;
    const ProcPath path = proc_descriptor_path(tid, fd);
    struct stat info;
    long flags = 0;
    char protocol[64] = "";
    if (stat(path.text, &info) < 0 || !proc_descriptor_field(tid, fd, "flags", &flags) ||
        (flags & O_NONBLOCK))
        return false;
    getxattr(path.text, "system.sockprotoname", protocol, sizeof protocol - 1);
    return S_ISFIFO(info.st_mode) || S_ISCHR(info.st_mode) ||
           is_one_of(protocol, "TCP TCPv6 UNIX-STREAM") ||
           (same_text(protocol, "UNIX") && is_stream_socket(task->process->pid, fd));
}

static void finish_transfer(Task *task)
{
    registers_set_result(&task->saved, (long)task->transferred);
    registers_write(task->tid, &task->saved);
    task->awaiting = AWAIT_NOTHING;
}

static void transfer_next_piece(Task *task)
{
    RawCall piece;
    if (!next_piece(task->tid, &task->interrupted, task->transferred, &piece)) {
        finish_transfer(task);
        return;
    }
    Registers registers = task->saved;
    registers_repeat_call(&registers, &piece);
    registers_write(task->tid, &registers);
    task->awaiting = AWAIT_TRANSFER_ENTRY;
}

void interruption_advance_transfer(Task *task, long result)
{
    /* If a signal cut this piece short, its stop comes next and decides afresh. */
    if (result <= 0) {
        finish_transfer(task);
        return;
    }
    task->transferred += (uint64_t)result;
    transfer_next_piece(task);
}

static bool is_ignored(const Task *task, int signal)
{
    ProcStatus status;
    if (signal == 0)
        return true;
    if (proc_status(task->tid, &status) < 0 || (status.caught_signals >> (signal - 1) & 1))
        return false;
    return signal == SIGCHLD || signal == SIGURG || signal == SIGWINCH || signal == SIGCONT ||
           (status.ignored_signals >> (signal - 1) & 1);
}

/* Whether the filter will stop the call again, for `interruption_time_wait`. */
static bool is_timed_wait(const RawCall *call)
{
    const Syscall *const syscall = syscall_by_number(call->abi, call->number);
    if (!syscall || syscall->decode != decode_timed_wait)
        return false;
    const uint64_t timeout = call->arguments[syscall->stop.operand - 1];
    return syscall->stop.when == STOP_IF_NOT_NULL ? timeout != 0 : (int)timeout > 0;
}

static void repeat(Task *task, const Registers *registers, const RawCall *call)
{
    Registers rewound = *registers;
    registers_repeat_call(&rewound, call);
    registers_write(task->tid, &rewound);
    task->saved = *registers;
    task->resumes_wait = is_timed_wait(call);
    task->awaiting = AWAIT_REPEAT;
}

/* Another signal came before the call began again, and decides afresh. */
static void take_back(Task *task)
{
    if (task->awaiting == AWAIT_TRANSFER_ENTRY)
        finish_transfer(task); /* it returns what it has so far */
    if (task->awaiting != AWAIT_REPEAT)
        return;
    registers_write(task->tid, &task->saved);
    task->resumes_wait = false;
    task->awaiting = AWAIT_NOTHING;
}

void interruption_keep(Task *task)
{
    take_back(task);
    task->was_stopped = true;
    task->resumes_wait = false;
}

void interruption_undo(Task *task, int signal)
{
    take_back(task);
    /* A handler returns to where the call ended, and that must not pass for a new interruption. */
    if (RESULT_REPLACES_FIRST_ARGUMENT && task->last_stopped.next_instruction &&
        !is_ignored(task, signal))
        task->last_stopped = (CallSite){0};
    struct __ptrace_syscall_info info = {0};
    Registers registers;
    if (task->was_stopped ||
        ptrace(PTRACE_GET_SYSCALL_INFO, task->tid, (void *)sizeof info, &info) < 0 ||
        registers_read(task->tid, &registers) < 0)
        return;
    const Abi abi = abi_from_audit_arch(info.arch);
    const RawCall call =
        registers_interrupted_call(task->tid, &registers, abi, &task->last_stopped);
    const long result = registers_result(&registers, abi);
    const Syscall *const row = syscall_by_number(abi, call.number);
    const bool has_failed =
        call.number >= 0 && result == -EINTR && !(row && row->is_done_despite_eintr);
    RawCall piece;
    const bool is_short = call.number >= 0 && result > 0 && signal != SIGPIPE &&
                          next_piece(task->tid, &call, (uint64_t)result, &piece) &&
                          is_blocking_stream(task, (int)call.arguments[0]);
    if ((!has_failed && !is_short) || !is_ignored(task, signal))
        return;
    if (has_failed) {
        repeat(task, &registers, &call);
        return;
    }
    task->saved = registers;
    task->interrupted = call;
    task->transferred = (uint64_t)result;
    transfer_next_piece(task);
}

static void shorten_timespec(Task *task, const Call *call, Operand operand, Nanoseconds elapsed)
{
    const bool is_narrow = call->raw.abi == ABI_I386 && call->syscall->layout == LAYOUT_TIMESPEC;
    const Abi layout = is_narrow ? ABI_I386 : ABI_NATIVE;
    uint64_t fields[2];
    Registers registers;
    if (memory_read_words(task->tid, layout, call->raw.arguments[operand - 1], fields, 2) < 0 ||
        fields[0] > INT32_MAX || registers_read(task->tid, &registers) < 0)
        return;
    const struct timespec wide =
        to_timespec(MAX(0, (Nanoseconds)fields[0] * SECOND + (uint32_t)fields[1] - elapsed));
    const int32_t narrow[2] = {(int32_t)wide.tv_sec, (int32_t)wide.tv_nsec};
    const uint64_t scratch = registers_scratch_address(&registers, sizeof wide);
    const bool is_reachable = call->raw.abi != ABI_I386 || scratch <= UINT32_MAX;
    if (is_reachable && memory_write(task->tid, scratch, is_narrow ? (const void *)narrow : &wide,
                                     is_narrow ? sizeof narrow : sizeof wide) == 0)
        task_replace_argument(task, call->raw.abi, operand, scratch);
}

void interruption_time_wait(Task *task, const Call *call)
{
    const Trigger *const timeout = &call->syscall->stop;
    const bool resumes = task->resumes_wait;
    task->resumes_wait = false;
    if (!resumes) {
        task->wait_began = clock_now();
        return;
    }
    const Nanoseconds elapsed = clock_now() - task->wait_began;
    if (timeout->when == STOP_IF_NOT_NULL) {
        shorten_timespec(task, call, timeout->operand, elapsed);
    } else {
        const int64_t left = (int)call->raw.arguments[timeout->operand - 1] - elapsed / MILLISECOND;
        task_replace_argument(task, call->raw.abi, timeout->operand, (uint64_t)MAX(0, left));
    }
}
