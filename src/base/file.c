#include "base/file.h"

#include "base/pathname.h"
#include "base/text.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK = 64 * 1024
};

void close_descriptor(int *fd)
{
    const int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

DescriptorPath descriptor_path(int fd)
{
    DescriptorPath path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

int read_file_at(int directory, const char *path, size_t limit, Buffer *out)
{
    AUTO_CLOSE int fd = or_errno(openat(directory, path, O_RDONLY | O_CLOEXEC | O_NOCTTY));
    if (fd < 0)
        return fd;
    for (size_t total = 0; total <= limit;) {
        const size_t room = 4096 + MIN(total, limit - total);
        const ssize_t size = TEMP_FAILURE_RETRY(read(fd, buffer_reserve(out, room), room));
        if (size <= 0)
            return or_errno(size);
        buffer_commit(out, (size_t)size);
        total += (size_t)size;
    }
    return -EFBIG;
}

int read_link_at(int directory, const char *path, char **ret_target)
{
    char target[PATH_MAX + 1];
    const int length = or_errno(readlinkat(directory, path, target, sizeof target));
    if (length < 0)
        return length;
    if (length > PATH_MAX)
        return -ENAMETOOLONG;
    *ret_target = copy_prefix(target, (size_t)length);
    return 0;
}

int list_directory_at(int directory, const char *path, StringList *names)
{
    const int fd = or_errno(openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (fd < 0)
        return fd;
    DIR *const opened = fdopendir(fd);
    /* A directory in /proc goes with its process, even while it is open. */
    if (!opened && errno != ENOMEM) {
        const int error = errno;
        close(fd);
        return -error;
    }
    DIR *const stream = allocated(opened);
    for (;;) {
        errno = 0;
        const struct dirent *const entry = readdir(stream);
        if (!entry)
            break;
        if (!same_text(entry->d_name, ".") && !same_text(entry->d_name, ".."))
            list_add(names, entry->d_name);
    }
    const int result = -errno;
    closedir(stream);
    return result;
}

int write_all(int fd, const void *bytes, size_t size)
{
    for (const char *next = bytes; size > 0;) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, size));
        if (written < 0)
            return or_errno(written);
        next += written;
        size -= (size_t)written;
    }
    return 0;
}

int copy_contents(int from, int to)
{
    char chunk[CHUNK];
    for (off_t offset = 0;;) {
        const ssize_t size = TEMP_FAILURE_RETRY(pread(from, chunk, sizeof chunk, offset));
        if (size <= 0)
            return or_errno(size);
        const int result = write_all(to, chunk, (size_t)size);
        if (result < 0)
            return result;
        offset += size;
    }
}

bool is_mount_root(int directory, const char *name)
{
    struct statx info;
    return statx(directory, name, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT, 0,
                 &info) == 0 &&
           (info.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

mode_t less_umask(mode_t mode)
{
    const mode_t mask = umask(0);
    umask(mask);
    return mode & ~mask;
}

int make_directories(const char *path, mode_t mode)
{
    AUTO_FREE char *partial = copy_text(path);
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return 0;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, mode) < 0 && errno != EEXIST)
            return or_errno(-1);
        *slash = '/';
    }
    return mkdir(path, mode) == 0 || errno == EEXIST ? 0 : or_errno(-1);
}

int open_nameless_file(const char *directory)
{
    AUTO_FREE char *path = path_join(directory, ".unscathed-XXXXXX");
    const int fd = or_errno(mkostemp(path, O_CLOEXEC));
    if (fd >= 0)
        unlink(path);
    return fd;
}

static int write_through(int from, const char *path)
{
    AUTO_CLOSE int fd = or_errno(open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
    return fd < 0 ? fd : copy_contents(from, fd);
}

int publish_file(int from, const char *path, mode_t mode)
{
    struct stat info;
    const bool is_special =
        lstat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISLNK(info.st_mode);
    if (is_special || path_below(path, "/proc"))
        return write_through(from, path);

    AUTO_FREE char *directory = path_parent(path);
    AUTO_FREE char *draft = path_join(directory, ".unscathed-XXXXXX");
    const int fd = or_errno(mkostemp(draft, O_CLOEXEC));
    if (fd < 0)
        return fd;
    fchmod(fd, less_umask(mode)); /* some file systems have no modes */
    int result = copy_contents(from, fd);
    if (close(fd) < 0 && result == 0)
        result = or_errno(-1);
    if (result == 0)
        result = or_errno(rename(draft, path));
    if (result < 0)
        unlink(draft);
    return result;
}
