/*
 * floor COMMAND...: a tracer that does nothing. It has unscathed's filter and follows the same
 * processes, and lets every stop go on at once. No tracer with that filter can be faster.
 */
#include "syscall/filter.h"

#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OPTIONS = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
              PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC,
    FAILED = 125,
};

static _Noreturn void become_command(char *const argv[], int gate)
{
    const Filter filter = filter_build(FILTER_EFFECTS);
    const struct sock_fprog program = {(unsigned short)filter.length, filter.code};
    char go = 0;
    if (read(gate, &go, 1) == 1 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) ==
            0)
        execvp(argv[0], argv);
    perror("floor");
    _exit(FAILED);
}

int main(int argc, char **argv)
{
    int gate[2];
    if (argc < 2 || pipe(gate) < 0)
        return FAILED;
    const pid_t root = fork();
    if (root == 0)
        become_command(argv + 1, gate[0]);
    if (root < 0 || ptrace(PTRACE_SEIZE, root, NULL, (void *)(intptr_t)OPTIONS) < 0 ||
        write(gate[1], "", 1) != 1)
        return FAILED;
    int status = 0;
    for (pid_t tid; (tid = waitpid(-1, &status, __WALL)) > 0;) {
        if (WIFSTOPPED(status))
            ptrace(PTRACE_CONT, tid, NULL, (void *)(intptr_t)(status >> 16 ? 0 : WSTOPSIG(status)));
        else if (tid == root)
            return WIFEXITED(status) ? WEXITSTATUS(status) : FAILED;
    }
    return FAILED;
}
