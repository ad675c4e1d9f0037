#include "trace/transfer.h"

#include "base/file.h"
#include "base/text.h"
#include "syscall/table.h"
#include "tracee/memory.h"

#include <limits.h>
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

bool transfer_is_cut_short(const Task *task, const RawCall *call, uint64_t done)
{
    RawCall piece;
    return next_piece(task->tid, call, done, &piece) &&
           is_blocking_stream(task, (int)call->arguments[0]);
}

static void finish(Task *task)
{
    registers_set_result(&task->saved, (long)task->transferred);
    registers_write(task->tid, &task->saved);
    task->awaiting = AWAIT_NOTHING;
}

static void go_on(Task *task)
{
    RawCall piece;
    if (!next_piece(task->tid, &task->interrupted, task->transferred, &piece)) {
        finish(task);
        return;
    }
    Registers registers = task->saved;
    registers_repeat_call(&registers, &piece);
    registers_write(task->tid, &registers);
    task->awaiting = AWAIT_TRANSFER_ENTRY;
}

void transfer_resume(Task *task, const Registers *registers, const RawCall *call)
{
    task->saved = *registers;
    task->interrupted = *call;
    task->transferred = (uint64_t)registers_result(registers, call->abi);
    go_on(task);
}

void transfer_advance(Task *task, long result)
{
    /* If a signal cut this piece short, its stop comes next and decides afresh. */
    if (result <= 0) {
        finish(task);
        return;
    }
    task->transferred += (uint64_t)result;
    go_on(task);
}

void transfer_abandon(Task *task)
{
    if (task->awaiting == AWAIT_TRANSFER_ENTRY)
        finish(task);
}
