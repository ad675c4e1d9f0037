#include "shadow/overlay/namespaces.h"

#include "base/file.h"

#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

static bool is_in_first_user_namespace(void)
{
    AUTO_BUFFER Buffer map = {0};
    return read_file_at(AT_FDCWD, "/proc/self/uid_map", 4096, &map) < 0 ||
           strstr(buffer_text(&map), " 4294967295\n");
}

static int write_setting(const char *path, const char *text)
{
    AUTO_CLOSE int fd = or_errno(open(path, O_WRONLY | O_CLOEXEC));
    return fd < 0 ? fd : write_all(fd, text, strlen(text));
}

static int enter_user_namespace(void)
{
    AUTO_FREE char *users = format_text("%u %u 1", geteuid(), geteuid());
    AUTO_FREE char *groups = format_text("%u %u 1", getegid(), getegid());
    int result = or_errno(unshare(CLONE_NEWUSER | CLONE_NEWNS));
    if (result == 0)
        result = write_setting("/proc/self/setgroups", "deny");
    if (result == 0)
        result = write_setting("/proc/self/uid_map", users);
    return result < 0 ? result : write_setting("/proc/self/gid_map", groups);
}

int namespaces_make(bool *ret_is_privileged, Error *error)
{
    *ret_is_privileged =
        geteuid() == 0 && is_in_first_user_namespace() && unshare(CLONE_NEWNS) == 0;
    int result = *ret_is_privileged ? 0 : enter_user_namespace();
    if (result == 0)
        result = or_errno(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
    if (result < 0)
        return FAIL(
            error, STAGE_SET_UP,
            "the overlay shadow needs a mount namespace, and that is refused: %s; in Docker add "
            "--cap-add SYS_ADMIN --security-opt apparmor=unconfined, on Ubuntu set "
            "kernel.apparmor_restrict_unprivileged_userns to 0, or use 'unscathed audit'",
            strerror(-result));
    return 0;
}
