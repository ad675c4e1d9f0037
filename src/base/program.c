#include "base/program.h"

#include "base/file.h"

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
