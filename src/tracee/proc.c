#include "tracee/proc.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LARGEST_PROC_FILE = 64 * 1024 * 1024
};

ProcPath proc_path(pid_t pid, const char *entry)
{
    ProcPath path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", pid, entry);
    return path;
}

ProcPath proc_descriptor_path(pid_t pid, int fd)
{
    if (fd == AT_FDCWD)
        return proc_path(pid, "cwd");
    ProcPath path;
    snprintf(path.text, sizeof path.text, "/proc/%d/fd/%d", pid, fd);
    return path;
}

static int missing_means_gone(int result)
{
    return result == -ENOENT ? -ESRCH : result;
}

int proc_open(pid_t pid, const char *entry, int flags)
{
    return missing_means_gone(or_errno(open(proc_path(pid, entry).text, flags | O_CLOEXEC)));
}

int proc_read(pid_t pid, const char *entry, Buffer *out)
{
    return missing_means_gone(
        read_file_at(AT_FDCWD, proc_path(pid, entry).text, LARGEST_PROC_FILE, out));
}

char *proc_link(pid_t pid, const char *entry)
{
    char *target = NULL;
    read_link_at(AT_FDCWD, proc_path(pid, entry).text, &target);
    return target;
}

char *proc_descriptor_link(pid_t pid, int fd)
{
    char *target = NULL;
    read_link_at(AT_FDCWD, proc_descriptor_path(pid, fd).text, &target);
    return target;
}

char *proc_thread_name(pid_t tid)
{
    AUTO_BUFFER Buffer name = {0};
    if (proc_read(tid, "comm", &name) < 0 || name.length == 0)
        return NULL;
    buffer_truncate(&name, name.length - 1);
    return buffer_take(&name);
}

/* Returns the value in a "Name:\tvalue" line of a /proc file, or "" if it has no such line. */
static const char *proc_field(const Buffer *file, const char *name)
{
    for (const char *line = buffer_text(file); *line;) {
        const char *const rest = *line == *name ? after_prefix(line, name) : NULL;
        if (rest && *rest == ':')
            return rest + 1 + strspn(rest + 1, " \t");
        line = strchrnul(line, '\n');
        line += *line == '\n';
    }
    return "";
}

bool proc_descriptor_field(pid_t pid, int fd, const char *name, long *ret_value)
{
    char entry[32];
    snprintf(entry, sizeof entry, "fdinfo/%d", fd);
    AUTO_BUFFER Buffer file = {0};
    const char *const value = proc_read(pid, entry, &file) < 0 ? "" : proc_field(&file, name);
    *ret_value = strtol(value, NULL, 0);
    return *value != '\0';
}

int proc_copy_descriptor(pid_t pid, int fd)
{
    AUTO_CLOSE int process = or_errno(syscall(SYS_pidfd_open, pid, 0));
    return process < 0 ? process : or_errno(syscall(SYS_pidfd_getfd, process, fd, 0));
}

/* Reads the numbers on the rest of a line, and returns how many fitted. */
static size_t parse_numbers(const char *text, unsigned *numbers, size_t room)
{
    size_t count = 0;
    while (count < room && isdigit((unsigned char)*text)) {
        char *end = NULL;
        numbers[count++] = (unsigned)strtoul(text, &end, 10);
        text = end + strspn(end, " \t");
    }
    return count;
}

static pid_t last_number(const char *text)
{
    unsigned numbers[33]; /* PID namespaces nest 32 deep */
    const size_t count = parse_numbers(text, numbers, COUNT_OF(numbers));
    return count ? (pid_t)numbers[count - 1] : 0;
}

int proc_status(pid_t tid, ProcStatus *ret_status)
{
    AUTO_BUFFER Buffer file = {0};
    const int result = proc_read(tid, "status", &file);
    if (result < 0)
        return result;
    const char state = *proc_field(&file, "State");
    *ret_status = (ProcStatus){
        .pid = last_number(proc_field(&file, "Tgid")),
        .parent = last_number(proc_field(&file, "PPid")),
        .tracer = last_number(proc_field(&file, "TracerPid")),
        .innermost_pid = last_number(proc_field(&file, "NStgid")),
        .innermost_tid = last_number(proc_field(&file, "NSpid")),
        /* A leader that has exited shows as a zombie while its other threads live. */
        .is_dead = (state == 'Z' || state == 'X') && last_number(proc_field(&file, "Threads")) <= 1,
        .is_halted = state == 't' || state == 'Z' || state == 'X',
        .capabilities = strtoull(proc_field(&file, "CapEff"), NULL, 16),
        .permitted_capabilities = strtoull(proc_field(&file, "CapPrm"), NULL, 16),
        .bounding_capabilities = strtoull(proc_field(&file, "CapBnd"), NULL, 16),
        .blocked_signals = strtoull(proc_field(&file, "SigBlk"), NULL, 16),
        .ignored_signals = strtoull(proc_field(&file, "SigIgn"), NULL, 16),
        .caught_signals = strtoull(proc_field(&file, "SigCgt"), NULL, 16),
    };
    parse_numbers(proc_field(&file, "Uid"), ret_status->uids, ID_KINDS);
    parse_numbers(proc_field(&file, "Gid"), ret_status->gids, ID_KINDS);
    ret_status->group_count = parse_numbers(proc_field(&file, "Groups"), ret_status->groups,
                                            COUNT_OF(ret_status->groups));
    return 0;
}

bool proc_is_traced_by_us(const ProcStatus *status)
{
    return status->tracer == getpid();
}

int proc_list(PidList *ret_list)
{
    AUTO_LIST StringList names = {0};
    *ret_list = (PidList){0};
    const int result = list_directory_at(AT_FDCWD, "/proc", &names);
    for (size_t i = 0; result == 0 && i < names.count; i++)
        if (isdigit((unsigned char)names.items[i][0]))
            APPEND(ret_list->pids, ret_list->count, last_number(names.items[i]));
    return result;
}
