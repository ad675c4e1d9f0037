/* Calls that start programs and processes, or that bear on being traced. */
#include "syscall/decode.h"

#include "tracee/memory.h"

#include <limits.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* `subject` is argv, and the environment follows it. */
void decode_exec(Call *call)
{
    const Syscall *const row = call->syscall;
    const pid_t tid = call->tracee.tid;
    call->exec.directory = row->at ? call_int(call, row->at) : AT_FDCWD;
    call->exec.path = call_read_path(call, call_word(call, row->path));
    if (!call->exec.path ||
        !call_check_read(call,
                         memory_read_strings(tid, call->raw.abi, call_word(call, row->subject),
                                             &call->exec.argv)))
        return;
    memory_read_strings(tid, call->raw.abi, call_word(call, (Operand)(row->subject + 1)),
                        &call->exec.environment);
    call->kind = CALL_EXEC;
}

static void decode_clone_flags(Call *call, uint64_t flags)
{
    call->flags = flags;
    if (flags & CLONE_NEWNS)
        call->resources->common_view = NULL;
    if (flags & CLONE_UNTRACED)
        call->kind = CALL_UNTRACED_CLONE;
}

void decode_clone(Call *call)
{
    decode_clone_flags(call, call_word(call, call->syscall->flags));
}

void decode_clone3(Call *call)
{
    uint64_t flags = 0;
    const int result = memory_read(call->tracee.tid, call_word(call, ARG(0)), &flags, sizeof flags);
    if (result == 0)
        decode_clone_flags(call, flags);
    else if (result != -EFAULT)
        call_answer(call, -ENOSYS); /* callers fall back to clone, whose flags are in a register */
}

void decode_prctl(Call *call)
{
    const int option = call_int(call, ARG(0));
    if (option == PR_GET_DUMPABLE || (option == PR_SET_DUMPABLE && call_word(call, ARG(1)) <= 1))
        call->kind = CALL_DUMPABLE;
    else if (option == PR_SET_NO_NEW_PRIVS && call_word(call, ARG(1)) == 1)
        call->kind = CALL_NO_NEW_PRIVS;
}

void decode_seccomp(Call *call)
{
    /* A null program only asks whether the flag exists. */
    if (call_int(call, ARG(0)) == SECCOMP_SET_MODE_FILTER && call_word(call, ARG(2)) != 0)
        call_refuse_as_gap(
            call, GAP_SECCOMP_LISTENER, EPERM,
            "a seccomp filter with a listener was refused because it could take calls "
            "away from the tracer");
}

/* The timeout is the operand that the filter checks. */
void decode_timed_wait(Call *call)
{
    call->kind = CALL_TIMED_WAIT;
}

void decode_wait(Call *call)
{
    call->kind = CALL_WAIT_FOR_TRACEE;
}

void decode_notice(Call *call)
{
    uint64_t buffers[2][2]; /* each is an address and a size */
    if (call_int(call, ARG(2)) != COUNT_OF(buffers) ||
        memory_read_words(call->tracee.tid, call->raw.abi, call_word(call, ARG(1)), buffers[0],
                          sizeof buffers / sizeof **buffers) < 0)
        return; /* and the kernel answers EBADF */
    AUTO_FREE char *path = NULL;
    if (memory_read_string(call->tracee.tid, buffers[1][0], MIN(buffers[1][1], PATH_MAX), &path) <
        0)
        return;
    call->kind = CALL_NOTICE;
    call->notice = (NoticePlace){buffers[0][0], buffers[0][1], *path ? take_text(&path) : NULL};
}

void decode_unavailable(Call *call)
{
    call_answer(call, -ENOSYS);
}

/* Makes the call in a child, with arguments that are no valid pointer, descriptor or flags. */
static bool kernel_has_call(long number)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(1);
        _exit(syscall(number, -1L, -1L, -1L, -1L, -1L, -1L) < 0 && errno == ENOSYS);
    }
    int status = 0;
    return child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || !WIFEXITED(status) ||
           WEXITSTATUS(status) == 0;
}

void decode_unknown(Call *call)
{
    /* Above 423 every ABI has the same numbers. The gaps below that will never be filled. */
    if (call->raw.number > LAST_KNOWN_NUMBER && kernel_has_call(call->raw.number))
        call_refuse_as_gap(
            call, GAP_UNKNOWN_CALL, ENOSYS,
            "system call %ld was refused because it is newer than this version of unscathed",
            call->raw.number);
    else
        call_answer(call, -ENOSYS);
}
