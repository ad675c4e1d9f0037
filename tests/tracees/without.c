/*
 * without FEATURE... -- COMMAND...
 *
 * Runs COMMAND as on a kernel, or in a container, that lacks the features: a seccomp filter gives
 * their system calls the error that they get there.
 */
#include <err.h>
#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __aarch64__
#define OWN_ARCH AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH AUDIT_ARCH_X86_64
#endif

enum {
    ANY = -1,
    EXIT_USAGE = 2,
};

typedef struct {
    const char *feature;
    unsigned call;
    int value; /* of the argument below */
    unsigned error;
    unsigned argument;
} Refusal;

/* Seccomp is last, because no filter can be added once it is gone. */
static const Refusal refusals[] = {
    {"landlock", SYS_landlock_create_ruleset, ANY, ENOSYS, 0},
    {"openat2", SYS_openat2, ANY, ENOSYS, 0},
    {"pidfd", SYS_pidfd_open, ANY, ENOSYS, 0},
    {"pidfd", SYS_pidfd_getfd, ANY, ENOSYS, 0},
    {"process_vm", SYS_process_vm_readv, ANY, ENOSYS, 0},
    {"process_vm", SYS_process_vm_writev, ANY, ENOSYS, 0},
    {"ptrace", SYS_ptrace, ANY, EPERM, 0},
    {"syscall_info", SYS_ptrace, PTRACE_GET_SYSCALL_INFO, EIO, 0},
    {"spec_allow", SYS_seccomp, SECCOMP_FILTER_FLAG_SPEC_ALLOW, EINVAL, 1},
    {"unshare", SYS_unshare, ANY, EPERM, 0},
    {"seccomp", SYS_seccomp, ANY, ENOSYS, 0},
    {"seccomp", SYS_prctl, PR_SET_SECCOMP, EINVAL, 0},
};
enum {
    REFUSAL_COUNT = sizeof refusals / sizeof *refusals
};

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define UNLESS_EQUAL_SKIP(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, count)

static void install(const Refusal *refusal)
{
    struct sock_filter code[] = {
        LOAD(arch),
        UNLESS_EQUAL_SKIP(OWN_ARCH, 5),
        LOAD(nr),
        UNLESS_EQUAL_SKIP(refusal->call, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                 offsetof(struct seccomp_data, args) + refusal->argument * sizeof(__u64)),
        UNLESS_EQUAL_SKIP((unsigned)refusal->value, refusal->value != ANY),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | refusal->error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {sizeof code / sizeof *code, code};
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0)
        err(EXIT_USAGE, "cannot take %s away", refusal->feature);
}

static void choose(const char *feature, bool chosen[REFUSAL_COUNT])
{
    bool known = false;
    for (size_t i = 0; i < REFUSAL_COUNT; i++)
        if (strcmp(refusals[i].feature, feature) == 0)
            chosen[i] = known = true;
    if (!known)
        errx(EXIT_USAGE, "unknown feature %s", feature);
}

int main(int argc, char **argv)
{
    bool chosen[REFUSAL_COUNT] = {false};
    int dashes = 1;
    for (; dashes < argc && strcmp(argv[dashes], "--") != 0; dashes++)
        choose(argv[dashes], chosen);
    if (dashes + 1 >= argc)
        errx(EXIT_USAGE, "usage: without FEATURE... -- COMMAND...");

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        err(EXIT_USAGE, "no_new_privs");
    for (size_t i = 0; i < REFUSAL_COUNT; i++)
        if (chosen[i])
            install(&refusals[i]);
    execvp(argv[dashes + 1], argv + dashes + 1);
    err(EXIT_USAGE, "%s", argv[dashes + 1]);
}
