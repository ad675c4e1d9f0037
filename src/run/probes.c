#include "run/probes.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/program.h"
#include "base/text.h"
#include "run/landlock.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int seize_a_child(const void *argument)
{
    (void)argument;
    int ends[2];
    const pid_t pid = or_errno(pipe(ends) < 0 ? -1 : fork());
    if (pid < 0)
        return pid;
    if (pid == 0) {
        close(ends[1]);
        _exit(read(ends[0], &(char){0}, 1) < 0);
    }
    const int result = or_errno(ptrace(PTRACE_SEIZE, pid, NULL, NULL));
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return result;
}

int probe_ptrace(Error *error)
{
    const int result = run_in_child(seize_a_child, NULL);
    return result < 0 ? FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot trace a child") : 0;
}

static int filter_a_call(const void *argument)
{
    (void)argument;
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EDOM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {COUNT_OF(code), code};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    const int result = or_errno(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program));
    if (result < 0)
        return result;
    return or_errno(syscall(SYS_getppid)) == -EDOM ? 0 : -ENOSYS;
}

int probe_seccomp(Error *error)
{
    const int result = run_in_child(filter_a_call, NULL);
    return result < 0 ? FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot filter a call") : 0;
}

typedef struct {
    const LandlockRuleset *landlock;
    const char *path;
} ForbiddenWrite;

static int write_under_landlock(const void *argument)
{
    const ForbiddenWrite *const attempt = argument;
    Error ignored;
    if (landlock_enforce(attempt->landlock, &ignored) < 0)
        return -EPERM;
    return or_errno(mkdir(attempt->path, S_IRWXU)) == -EACCES ? 0 : -ENOSYS;
}

int probe_landlock(const char *directory, Error *error)
{
    LandlockRuleset landlock = NO_LANDLOCK;
    AUTO_FREE char *path = path_join(directory, "breach");
    int result = landlock_build(&(StringList){0}, true, &landlock, error);
    if (result == 0 && landlock.ruleset < 0)
        result = FAIL(error, STAGE_SET_UP, "the kernel offers none, or only its first version");
    const int code =
        result == 0 ? run_in_child(write_under_landlock, &(ForbiddenWrite){&landlock, path}) : 0;
    landlock_free(&landlock);
    return code < 0 ? FAIL_ERRNO(error, STAGE_SET_UP, code, "cannot enforce a rule") : result;
}

/* The cause in an error of ours, without the words before it and the advice after it. */
static int fail_as_told(const char *said, Error *error)
{
    const char *const prefixed = after_prefix(said, "unscathed: ");
    const char *const stage = prefixed ? strstr(prefixed, ": ") : NULL;
    const char *const cause = stage ? stage + strlen(": ") : said;
    return FAIL(error, STAGE_SET_UP, "%.*s", (int)strcspn(cause, ";\n"),
                *cause ? cause : "a write could not be read back");
}

int probe_shadow(const char *kind, const char *directory, Error *error)
{
    AUTO_FREE char *file = path_join(directory, kind);
    AUTO_CLOSE int fd = or_errno(open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, fd, "cannot make %s", file);
    const char *const script = "echo changed >\"$0\" && test -s \"$0\"";
    const char *const argv[] = {
        "/proc/self/exe",
        "arm",
        "--quiet",
        "--no-config",
        "--root=.",
        "--store=store",
        "--timeout=60",
        "--shadow",
        kind,
        "/bin/sh",
        "-c",
        script,
        file,
        NULL,
    };
    AUTO_BUFFER Buffer said = {0};
    const int status = capture_output(argv, directory, true, &said);
    if (status < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, status, "cannot start a run");
    if (status != 0)
        return fail_as_told(buffer_text(&said), error);
    struct stat info;
    if (fstat(fd, &info) < 0 || info.st_size > 0)
        return FAIL(error, STAGE_SET_UP, "a write reached the host");
    return 0;
}
