#include "trace/transfer.h"

#include "base/file.h"
#include "base/text.h"
#include "tracee/memory.h"

#include <limits.h>
#include <sys/socket.h>
#include <sys/xattr.h>

enum {
    LARGEST_TRANSFER = 0x7ffff000 /* the kernel's own limit on one call */
};

typedef enum {
    LAYOUT_BUFFER,
    LAYOUT_VECTOR,
    LAYOUT_MESSAGE
} Layout;

typedef struct {
    const char *name;
    const char *piece; /* the call that moves one buffer of it */
    Layout layout;
    Operand flags;
    int needed_flags;
} Transfer;

static const Transfer transfers[] = {
    {"write", "write", LAYOUT_BUFFER, 0, 0},
    {"writev", "write", LAYOUT_VECTOR, 0, 0},
    {"sendto", "sendto", LAYOUT_BUFFER, ARG(3), 0},
    {"sendmsg", "sendto", LAYOUT_MESSAGE, ARG(2), 0},
    {"recvfrom", "recvfrom", LAYOUT_BUFFER, ARG(3), MSG_WAITALL},
    {"recvmsg", "recvfrom", LAYOUT_MESSAGE, ARG(2), MSG_WAITALL},
};

static const Transfer *transfer_of(const RawCall *call)
{
    static int numbers[ABI_COUNT][COUNT_OF(transfers)];
    for (size_t i = 0; i < COUNT_OF(transfers); i++) {
        int *const number = &numbers[call->abi][i];
        if (*number == 0)
            *number = syscall_number(call->abi, transfers[i].name);
        if (*number == call->number)
            return &transfers[i];
    }
    return NULL;
}

/* Finds the buffer that holds the byte after the first `done`, as {address, size}. */
static bool find_rest(pid_t tid, const RawCall *call, Layout layout, uint64_t done,
                      uint64_t ret_rest[2])
{
    uint64_t header[4] = {0, 0, call->arguments[1], call->arguments[2]};
    if (layout == LAYOUT_MESSAGE &&
        memory_read_words(tid, call->abi, call->arguments[1], header, COUNT_OF(header)) < 0)
        return false;
    const uint64_t count = layout == LAYOUT_BUFFER ? 1 : header[3];
    for (uint64_t i = 0; i < count && i < IOV_MAX; i++) {
        memcpy(ret_rest, header + 2, 2 * sizeof *ret_rest);
        if (layout != LAYOUT_BUFFER &&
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
static bool receives_control(pid_t tid, const RawCall *call, const Transfer *transfer)
{
    uint64_t header[5]; /* a msghdr, as far as msg_control */
    return transfer->layout == LAYOUT_MESSAGE && transfer->needed_flags &&
           (memory_read_words(tid, call->abi, call->arguments[1], header, COUNT_OF(header)) < 0 ||
            header[4] != 0);
}

static bool next_piece(pid_t tid, const RawCall *call, uint64_t done, RawCall *ret_piece)
{
    const Transfer *const transfer = transfer_of(call);
    uint64_t rest[2];
    if (!transfer || done >= LARGEST_TRANSFER || receives_control(tid, call, transfer) ||
        !find_rest(tid, call, transfer->layout, done, rest))
        return false;
    const int flags = transfer->flags ? (int)call->arguments[transfer->flags - 1] : 0;
    *ret_piece =
        (RawCall){call->abi,
                  syscall_number(call->abi, transfer->piece),
                  {call->arguments[0], rest[0], rest[1], (uint32_t)(flags & ~MSG_FASTOPEN)}};
    return !(flags & (MSG_DONTWAIT | MSG_PEEK)) &&
           (flags & transfer->needed_flags) == transfer->needed_flags;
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
