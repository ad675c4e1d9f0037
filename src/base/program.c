#include "base/program.h"

#include "base/file.h"
#include "base/text.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int capture_output(const char *const *argv, const char *directory, bool takes_errors, Buffer *out)
{
    AUTO_CLOSE int output = or_errno(memfd_create("output", MFD_CLOEXEC));
    if (output < 0)
        return output;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, directory);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, takes_errors ? output : STDIN_FILENO, STDERR_FILENO);
    pid_t pid = 0;
    const int failure = posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0)
        return -failure;
    int status = 0;
    int result = or_errno(TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)));
    if (result >= 0)
        result = read_file_at(AT_FDCWD, descriptor_path(output).text, SIZE_MAX / 2, out);
    return result < 0 ? result : status;
}

int run_in_child(int (*job)(const void *argument), const void *argument)
{
    const pid_t pid = or_errno(fork());
    if (pid == 0) {
        fatal_set_handler(NULL, NULL);
        _exit(-job(argument));
    }
    int status = 0;
    const int result = pid < 0 ? pid : or_errno(TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)));
    if (result < 0)
        return result;
    return WIFEXITED(status) ? -WEXITSTATUS(status) : -EPERM;
}

void read_interpreter(const char *path, StringList *words)
{
    enum {
        LONGEST_LINE = 256
    };
    char line[LONGEST_LINE] = "";
    struct stat info;
    if (stat(path, &info) < 0 || !S_ISREG(info.st_mode))
        return;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || read(fd, line, sizeof line - 1) < 2 || !after_prefix(line, "#!") ||
        faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) < 0)
        return;

    size_t end = strcspn(line, "\n");
    while (end > 2 && strchr(" \t", line[end - 1]))
        end--;
    line[end] = '\0';
    const char *const name = line + 2 + strspn(line + 2, " \t");
    const size_t length = strcspn(name, " \t");
    const char *const argument = name + length + strspn(name + length, " \t");
    if (length > 0)
        list_add_owned(words, copy_prefix(name, length));
    if (length > 0 && *argument)
        list_add(words, argument);
}
