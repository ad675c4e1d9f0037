/*
 * call NAME ARGUMENT...
 *
 * Makes one raw system call, and prints "ok" or the name of the error. It is linked statically,
 * so no preloaded library could see the call. An argument is one of
 *
 *   int:N      a number, in C's notation
 *   fd:PATH    a descriptor of PATH, opened for reading
 *   how:FLAGS  a pointer to a struct open_how
 *   TEXT       a pointer to this string
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_ARGUMENTS = 6,
    EXIT_USAGE = 2,
};

/* `arguments` has a digit for each that is passed on, or a letter for a constant. */
typedef struct {
    const char *name;
    long number;
    const char *arguments;
} Call;

#define AS_GIVEN "012345"
#define CALL(name) #name, SYS_##name, AS_GIVEN

/* aarch64 has only the calls that replaced these. */
#ifdef SYS_open
#define OLD_CALL(name, successor, arguments) CALL(name)
#else
#define OLD_CALL(name, successor, arguments) #name, SYS_##successor, arguments
#endif

static const Call calls[] = {
    {CALL(fchmod)},
    {CALL(fchmodat)},
    {CALL(fchown)},
    {CALL(fchownat)},
    {CALL(fremovexattr)},
    {CALL(fsetxattr)},
    {CALL(linkat)},
    {CALL(lremovexattr)},
    {CALL(lsetxattr)},
    {CALL(mkdirat)},
    {CALL(mknodat)},
    {CALL(openat)},
    {CALL(openat2)},
    {CALL(removexattr)},
    {CALL(renameat)},
    {CALL(renameat2)},
    {CALL(setxattr)},
    {CALL(symlinkat)},
    {CALL(truncate)},
    {CALL(unlinkat)},
    {CALL(utimensat)},
    {OLD_CALL(chmod, fchmodat, "h01")},
    {OLD_CALL(chown, fchownat, "h012")},
    {OLD_CALL(creat, openat, "h0c1")},
    {OLD_CALL(futimesat, utimensat, "012")},
    {OLD_CALL(lchown, fchownat, "h012n")},
    {OLD_CALL(link, linkat, "h0h1")},
    {OLD_CALL(mkdir, mkdirat, "h01")},
    {OLD_CALL(mknod, mknodat, "h012")},
    {OLD_CALL(open, openat, "h012")},
    {OLD_CALL(rename, renameat, "h0h1")},
    {OLD_CALL(rmdir, unlinkat, "h0r")},
    {OLD_CALL(symlink, symlinkat, "0h1")},
    {OLD_CALL(unlink, unlinkat, "h0")},
    {OLD_CALL(utime, utimensat, "h01")},
    {OLD_CALL(utimes, utimensat, "h01")},
};

static const Call *call_named(const char *name)
{
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strcmp(calls[i].name, name) == 0)
            return &calls[i];
    errx(EXIT_USAGE, "unknown call %s", name);
}

static long argument_for(char code, const long given[MAX_ARGUMENTS])
{
    switch (code) {
    case 'h':
        return AT_FDCWD;
    case 'c':
        return O_WRONLY | O_CREAT | O_TRUNC;
    case 'n':
        return AT_SYMLINK_NOFOLLOW;
    case 'r':
        return AT_REMOVEDIR;
    default:
        return given[code - '0'];
    }
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static long value_of(const char *argument)
{
    const char *const number = after(argument, "int:");
    if (number)
        return strtol(number, NULL, 0);

    const char *const path = after(argument, "fd:");
    if (path) {
        const int fd = open(path, O_RDONLY);
        if (fd < 0)
            err(EXIT_USAGE, "%s", path);
        return fd;
    }

    const char *const flags = after(argument, "how:");
    if (flags) {
        static struct open_how how;
        how.flags = strtoul(flags, NULL, 0);
        return (long)&how;
    }
    return (long)argument;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 2 + MAX_ARGUMENTS)
        errx(EXIT_USAGE, "usage: call NAME ARGUMENT...");
    const Call *const call = call_named(argv[1]);
    long given[MAX_ARGUMENTS] = {0};
    long values[MAX_ARGUMENTS] = {0};
    for (int i = 2; i < argc; i++)
        given[i - 2] = value_of(argv[i]);
    for (size_t i = 0; call->arguments[i]; i++)
        values[i] = argument_for(call->arguments[i], given);
    const long result =
        syscall(call->number, values[0], values[1], values[2], values[3], values[4], values[5]);
    puts(result < 0 ? strerrorname_np(errno) : "ok");
    return EXIT_SUCCESS;
}
