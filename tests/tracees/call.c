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

#define CALL(name) #name, SYS_##name

static const struct {
    const char *name;
    long number;
} calls[] = {
    {CALL(chmod)},     {CALL(chown)},        {CALL(creat)},       {CALL(fchmod)},
    {CALL(fchmodat)},  {CALL(fchown)},       {CALL(fchownat)},    {CALL(fremovexattr)},
    {CALL(fsetxattr)}, {CALL(futimesat)},    {CALL(lchown)},      {CALL(link)},
    {CALL(linkat)},    {CALL(lremovexattr)}, {CALL(lsetxattr)},   {CALL(mkdir)},
    {CALL(mkdirat)},   {CALL(mknod)},        {CALL(mknodat)},     {CALL(open)},
    {CALL(openat)},    {CALL(openat2)},      {CALL(removexattr)}, {CALL(rename)},
    {CALL(renameat)},  {CALL(renameat2)},    {CALL(rmdir)},       {CALL(setxattr)},
    {CALL(symlink)},   {CALL(symlinkat)},    {CALL(truncate)},    {CALL(unlink)},
    {CALL(unlinkat)},  {CALL(utime)},        {CALL(utimensat)},   {CALL(utimes)},
};

/* A call that is not in the table can be given by its number. */
static long number_of(const char *name)
{
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strcmp(calls[i].name, name) == 0)
            return calls[i].number;
    char *end = NULL;
    const long number = strtol(name, &end, 10);
    if (end == name || *end != '\0')
        errx(EXIT_USAGE, "unknown call %s", name);
    return number;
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
    long values[MAX_ARGUMENTS] = {0};
    for (int i = 2; i < argc; i++)
        values[i - 2] = value_of(argv[i]);
    const long result = syscall(number_of(argv[1]), values[0], values[1], values[2], values[3],
                                values[4], values[5]);
    puts(result < 0 ? strerrorname_np(errno) : "ok");
    return EXIT_SUCCESS;
}
