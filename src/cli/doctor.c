#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "report/store_check.h"
#include "run/probes.h"
#include "run/workspace.h"
#include "shadow/shadow.h"
#include "trace/launch.h"
#include "tracee/proc.h"

#include <stdio.h>
#include <unistd.h>

/* It is shown unless it has a `setting`, and that is below `least` on this machine. */
typedef struct {
    const char *feature;
    const char *setting;
    long least;
    const char *text;
} Fix;

#define YAMA "/proc/sys/kernel/yama/ptrace_scope"

static const Fix fixes[] = {
    {"ptrace", YAMA, 2,
     "Yama forbids it: sudo sysctl kernel.yama.ptrace_scope=1 (from 3, only a reboot lowers it)"},
    {"ptrace", NULL, 0, "in Docker: docker run --cap-add SYS_PTRACE"},
    {"ptrace", NULL, 0, "elsewhere: kernel.yama.ptrace_scope must be 0 or 1"},
    {"seccomp", NULL, 0, "in Docker: docker run --security-opt seccomp=unconfined"},
    {"seccomp", NULL, 0, "elsewhere: the kernel needs CONFIG_SECCOMP_FILTER"},
    {"Landlock", NULL, 0, "it needs Linux 5.19, with landlock in the lsm= boot parameter"},
    {"Landlock", NULL, 0, "in Docker before 23: docker run --security-opt seccomp=unconfined"},
    {"overlay", NULL, 0,
     "in Docker: docker run --cap-add SYS_ADMIN --security-opt apparmor=unconfined"},
    {"overlay", NULL, 0,
     "under Ubuntu's AppArmor: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"},
    {"overlay", NULL, 0, "elsewhere: it needs Linux 5.11, and user.max_user_namespaces above 0"},
    {"redirect", NULL, 0, "it needs a TMPDIR that is writable and has room"},
};

static bool applies(const Fix *fix)
{
    AUTO_BUFFER Buffer value = {0};
    return !fix->setting || (read_file_at(AT_FDCWD, fix->setting, 64, &value) >= 0 &&
                             strtol(buffer_text(&value), NULL, 10) >= fix->least);
}

/* Returns whether it works. */
static bool print_probe(const char *feature, const char *purpose, int result, const Error *cause)
{
    if (result == 0) {
        printf("%-9s works    %s\n", feature, purpose);
        return true;
    }
    AUTO_BUFFER Buffer text = {0};
    append_printable(&text, cause->message);
    const char *const message = buffer_text(&text);
    const char *const advice = strchrnul(message, ';');
    printf("%-9s FAILS    %.*s\n", feature, (int)(advice - message), message);
    if (after_prefix(message, KERNEL_LACKS)) {
        puts("          fix      " KERNEL_ADVICE " (in Docker: --runtime=runc)");
        return false;
    }
    bool has_fix = false;
    for (size_t i = 0; i < COUNT_OF(fixes); i++) {
        if (same_text(fixes[i].feature, feature) && applies(&fixes[i])) {
            printf("          fix      %s\n", fixes[i].text);
            has_fix = true;
        }
    }
    if (!has_fix && *advice)
        printf("          fix     %s\n", advice + 1);
    return false;
}

static void check_ptrace(void)
{
    Error cause;
    ProcStatus status;
    if (!print_probe("ptrace", "stops a process at a system call", probe_ptrace(&cause), &cause) &&
        proc_status(getpid(), &status) == 0 && status.tracer != 0)
        printf("          fix      run it outside process %d, which is tracing it already\n",
               status.tracer);
}

/* Returns the first that works, or NULL. */
static const char *check_shadows(const char *directory, bool can_trace)
{
    const char *first = NULL;
    for (size_t i = 0; shadow_kind_name(i); i++) {
        const char *const kind = shadow_kind_name(i);
        Error cause;
        if (!can_trace)
            printf("%-9s untried  it needs what audit needs\n", kind);
        else if (print_probe(kind, "a shadow: a write was read back, and the host was untouched",
                             probe_shadow(kind, directory, &cause), &cause) &&
                 !first)
            first = kind;
    }
    return first;
}

static int examine(const char *directory)
{
    Error cause;
    check_ptrace();
    print_probe("seccomp", "picks the calls that are worth a stop", probe_seccomp(&cause), &cause);
    const bool has_landlock =
        print_probe("Landlock", "lets the kernel refuse what the tracer misses",
                    probe_landlock(directory, &cause), &cause);
    /* The probes above only explain. A real run decides. */
    const bool can_guard = print_probe("audit", "a real run: a write was blocked and reported",
                                       probe_audit(directory, &cause), &cause);
    const char *const shadow = check_shadows(directory, can_guard);
    if (!can_guard) {
        puts("\nNo command can be guarded here.");
        return EXIT_OWN_ERROR;
    }
    printf("\naudit and watch can run here%s.\n", has_landlock ? "" : ", without Landlock");
    if (shadow)
        printf("arm, survey and init use the %s shadow.\n", shadow);
    else
        puts("arm, survey and init cannot: they need a shadow.");
    return 0;
}

int command_doctor(const Arguments *arguments, Error *error)
{
    if (arguments->operands.count > 0)
        return FAIL(error, STAGE_USAGE, "doctor takes no operand, but was given '%s'",
                    arguments->operands.items[0]);
    AUTO_LIST StringList environment = {0};
    environment_inherit(&environment);
    Workspace workspace = {0};
    if (workspace_make(&environment, &workspace, error) < 0)
        return -1;
    const int status = examine(workspace.temp);
    if (workspace_remove(&workspace, error) < 0)
        return -1;
    if (!choices_last(&arguments->flags, OPTION_STORE) &&
        !choices_last(&arguments->flags, OPTION_CHECK))
        return status;
    AUTO_CONTEXT Context context = {0};
    if (context_open(&context, &arguments->flags, error) < 0)
        return -1;
    const int faults = print_store_check(context.store, stdout, error);
    return faults < 0 ? -1 : faults > 0 ? EXIT_OWN_ERROR : status;
}
