#include "trace/launch.h"

#include "base/environment.h"
#include "base/file.h"
#include "syscall/filter.h"
#include "trace/descriptor_reserve.h"
#include "trace/signal_relay.h"
#include "tracee/registers.h"

#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OPTIONS = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
              PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC,
};

typedef struct {
    int exec_error;
    Error error;
} LaunchFailure;

/* SPEC_ALLOW: older kernels slow down every filtered process unless they are told not to. */
static int set_filter(const struct sock_fprog *program)
{
    return or_errno(
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, program));
}

int launch_install_filter(const Filter *filter)
{
    const struct sock_fprog program = {(unsigned short)filter->length, filter->code};
    const int result = set_filter(&program);
    /* no_new_privs disarms set-uid programs, so it is set only where the kernel insists. */
    if (result == -EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        return set_filter(&program);
    return result;
}

int launch_explain_refused_filter(int code, Error *error)
{
    /* The flags are checked before the program is read, so EFAULT means that they are known. */
    if (set_filter(NULL) == -EINVAL &&
        or_errno(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL)) == -EFAULT)
        return FAIL(
            error, STAGE_SET_UP,
            KERNEL_LACKS
            "SECCOMP_FILTER_FLAG_SPEC_ALLOW, though it has seccomp filters; " KERNEL_ADVICE);
    return FAIL(error, STAGE_SET_UP,
                "cannot install the seccomp filter: %s; the kernel needs "
                "CONFIG_SECCOMP_FILTER, and a container's profile must permit seccomp(2)",
                strerror(-code));
}

static int install_filters(const Filter *main_filter, Error *error)
{
    int result = 0;
    if (RESULT_REPLACES_FIRST_ARGUMENT) {
        const Filter interruptible = filter_build_interruptible();
        result = launch_install_filter(&interruptible);
        free(interruptible.code);
    }
    /* Where both stop a call, the later one's mark counts. */
    if (result == 0)
        result = launch_install_filter(main_filter);
    return result < 0 ? launch_explain_refused_filter(result, error) : 0;
}

/* Without a complaint, our status would pass for COMMAND's. */
static void report_fatal(void *channel)
{
    LaunchFailure failure = {0};
    error_describe(&failure.error, STAGE_SET_UP, "the command was not started");
    write_all(*(const int *)channel, &failure, sizeof failure);
}

static _Noreturn void become_command(const TraceSetup *setup, const Filter *filter, int channel)
{
    const Observer *const observer = setup->observer;
    LaunchFailure failure = {0};
    char go = 0;
    fatal_set_handler(report_fatal, &channel);
    /* No byte means that the parent could not attach, or died. */
    if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
        _exit(EXIT_OWN_ERROR);
    /* Once the filter is in place, each miss of a PATH search would cost two stops. */
    char *const *const argv = setup->command->items;
    AUTO_FREE char *found = strchr(argv[0], '/') || !*argv[0]
                                ? NULL
                                : environment_find_program(setup->environment, argv[0]);
    const bool is_confined = observer->confine(observer->context, &failure.error) == 0;
    descriptors_restore_limit();
    if (is_confined && install_filters(filter, &failure.error) == 0) {
        relay_restore_inherited();
        environ = setup->environment->items;
        if (found)
            execvp(found, argv);
        execvp(argv[0], argv);
        failure.exec_error = errno;
    }
    write_all(channel, &failure, sizeof failure);
    _exit(failure.exec_error == 0        ? EXIT_OWN_ERROR
          : failure.exec_error == ENOENT ? EXIT_NOT_FOUND
                                         : EXIT_CANNOT_RUN);
}

static int explain_refused_ptrace(int code, Error *error)
{
    ProcStatus status;
    if (proc_status(getpid(), &status) == 0 && status.tracer != 0)
        return FAIL(error, STAGE_SET_UP,
                    "ptrace is refused: process %d is tracing unscathed, and a process can have "
                    "one tracer only; run it outside that debugger or run",
                    status.tracer);
    return FAIL(error, STAGE_SET_UP,
                "ptrace is refused: %s; in a container add the SYS_PTRACE capability, and "
                "elsewhere set kernel.yama.ptrace_scope to 0 or 1",
                strerror(-code));
}

int launch_start(const TraceSetup *setup, Launch *ret_launch, Error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot make a socket pair");
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    const FilterScope scope = setup->resources->decodes_reads ? FILTER_READS : FILTER_EFFECTS;
    const Filter filter = filter_build(setup->resources->redirection ? FILTER_INSPECTIONS : scope);
    const pid_t pid = or_errno(fork());
    if (pid == 0) {
        close_descriptor(&ours);
        become_command(setup, &filter, theirs);
    }
    free(filter.code);
    if (pid < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, pid, "cannot start a process");

    const int attached = or_errno(ptrace(PTRACE_SEIZE, pid, NULL, (void *)(intptr_t)OPTIONS));
    if (attached < 0) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
        return explain_refused_ptrace(attached, error);
    }
    send(ours, "", 1, MSG_NOSIGNAL);
    *ret_launch = (Launch){pid, take_descriptor(&ours)};
    return 0;
}

int launch_finish(Launch *launch, int *ret_exec_error, Error *error)
{
    LaunchFailure failure;
    const bool has_failure =
        recv(launch->channel, &failure, sizeof failure, MSG_DONTWAIT) == sizeof failure;
    close_descriptor(&launch->channel);
    *ret_exec_error = has_failure ? failure.exec_error : 0;
    if (!has_failure || failure.exec_error != 0)
        return 0;
    *error = failure.error;
    return -1;
}
