#include "run/probes.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/program.h"
#include "base/text.h"
#include "run/landlock.h"
#include "trace/launch.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns -EPROTO if it can be traced, but not asked about its call. */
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
    int result = or_errno(ptrace(PTRACE_SEIZE, pid, NULL, NULL));
    struct __ptrace_syscall_info info;
    if (result == 0 && (kill(pid, SIGSTOP) < 0 || waitpid(pid, NULL, WUNTRACED) < 0 ||
                        ptrace(PTRACE_GET_SYSCALL_INFO, pid, (void *)sizeof info, &info) <= 0))
        result = -EPROTO;
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return result;
}

int probe_ptrace(Error *error)
{
    const int result = run_in_child(seize_a_child, NULL);
    if (result == -EPROTO)
        return FAIL(error, STAGE_SET_UP, NO_SYSCALL_INFO);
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
    const int result = launch_install_filter(&(Filter){.code = code, .length = COUNT_OF(code)});
    if (result < 0)
        return result;
    return or_errno(syscall(SYS_getppid)) == -EDOM ? 0 : -ENOSYS;
}

int probe_seccomp(Error *error)
{
    const int result = run_in_child(filter_a_call, NULL);
    return result < 0 ? launch_explain_refused_filter(result, error) : 0;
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
    int result = landlock_build(&(StringList){0}, &(MountTable){0}, true, &landlock, error);
    if (result == 0 && landlock.ruleset < 0)
        result = FAIL(error, STAGE_SET_UP, "the kernel offers none, or only its first version");
    const int code =
        result == 0 ? run_in_child(write_under_landlock, &(ForbiddenWrite){&landlock, path}) : 0;
    landlock_free(&landlock);
    return code < 0 ? FAIL_ERRNO(error, STAGE_SET_UP, code, "cannot enforce a rule") : result;
}

/* The cause in an error of ours, without the words before it. */
static int fail_as_told(const char *said, const char *otherwise, Error *error)
{
    const char *const prefixed = after_prefix(said, "unscathed: ");
    const char *const stage = prefixed ? strstr(prefixed, ": ") : NULL;
    const char *const cause = stage && stage < strchrnul(said, '\n') ? stage + strlen(": ") : said;
    return FAIL(error, STAGE_SET_UP, "%.*s", (int)strcspn(cause, "\n"), *cause ? cause : otherwise);
}

/* A real run of this program on a shell script, whose $0 is an empty file that has to stay so. */
typedef struct {
    const char *mode, *option;
    const char *script;
    int status;
    const char *otherwise; /* what another status means */
} TrialRun;

static int try_run(const TrialRun *run, const char *directory, Error *error)
{
    AUTO_FREE char *file = path_join(directory, "protected");
    AUTO_CLOSE int fd = or_errno(open(file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, fd, "cannot make %s", file);
    const char *const argv[] = {
        "/proc/self/exe", run->mode,      "--quiet",   "--no-config", "--root=.",
        "--store=store",  "--timeout=60", run->option, "/bin/sh",     "-c",
        run->script,      file,           NULL,
    };
    AUTO_BUFFER Buffer said = {0};
    const int status = capture_output(argv, directory, true, &said);
    if (status < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, status, "cannot start %s", argv[0]);
    if (status != W_EXITCODE(run->status, 0))
        return fail_as_told(buffer_text(&said), run->otherwise, error);
    struct stat info;
    if (fstat(fd, &info) < 0 || info.st_size > 0)
        return FAIL(error, STAGE_SET_UP, "a write reached the host");
    return 0;
}

int probe_audit(const char *directory, Error *error)
{
    static const TrialRun harmless = {"audit", "--", "(echo changed >\"$TMPDIR/file\")", 0,
                                      "a harmless command did not come out clean"};
    static const TrialRun harmful = {"audit", "--", "exec 2>&-; echo changed >\"$0\"", EXIT_ESCAPED,
                                     "a forbidden write was not reported"};
    return try_run(&harmless, directory, error) < 0 ? -1 : try_run(&harmful, directory, error);
}

int probe_shadow(const char *kind, const char *directory, Error *error)
{
    AUTO_FREE char *option = format_text("--shadow=%s", kind);
    const TrialRun run = {"arm", option, "echo changed >\"$0\" && test -s \"$0\"", 0,
                          "a write could not be read back"};
    return try_run(&run, directory, error);
}
