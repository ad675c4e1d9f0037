#include "history/objects.h"

#include "base/file.h"
#include "base/pathname.h"

#include <linux/fs.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK = 64 * 1024,
    NEW_FILE = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
    PRIVATE_FILE = 0600,
};

static int open_locked(const char *store, int lock)
{
    AUTO_FREE char *path = path_join(store, "objects");
    if (mkdir(path, S_IRWXU) < 0 && errno != EEXIST)
        return or_errno(-1);
    AUTO_CLOSE int objects = or_errno(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (objects < 0)
        return objects;
    const int result = or_errno(TEMP_FAILURE_RETRY(flock(objects, lock)));
    return result < 0 ? result : take_descriptor(&objects);
}

int objects_open(const char *store)
{
    return open_locked(store, LOCK_SH);
}

int objects_open_alone(const char *store)
{
    return open_locked(store, LOCK_EX | LOCK_NB);
}

static int copy_by_hand(int from, int to, off_t start, off_t end)
{
    char chunk[CHUNK];
    if (lseek(to, start, SEEK_SET) < 0)
        return or_errno(-1);
    while (start < end) {
        const size_t wanted = end - start < CHUNK ? (size_t)(end - start) : CHUNK;
        const ssize_t size = TEMP_FAILURE_RETRY(pread(from, chunk, wanted, start));
        const int result = size > 0 ? write_all(to, chunk, (size_t)size) : or_errno(size);
        if (size <= 0 || result < 0)
            return result;
        start += size;
    }
    return 0;
}

static int copy_range(int from, int to, off_t start, off_t end)
{
    while (start < end) {
        off_t position = start;
        /* It refuses many pairs of file systems. A real fault comes up again by hand. */
        if (copy_file_range(from, &start, to, &position, (size_t)(end - start), 0) <= 0)
            return copy_by_hand(from, to, start, end);
    }
    return 0;
}

int clone_contents(int from, int to)
{
    struct stat info;
    if (fstat(from, &info) < 0)
        return or_errno(-1);
    if (info.st_size <= info.st_blksize)
        return copy_by_hand(from, to, 0, info.st_size);
    if (ioctl(to, FICLONE, from) == 0)
        return 0;
    for (off_t end = 0; end < info.st_size;) {
        const off_t data = lseek(from, end, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            break;
        const off_t start = data < 0 ? end : data;
        const off_t hole = data < 0 ? -1 : lseek(from, data, SEEK_HOLE);
        end = hole > start ? hole : info.st_size;
        const int result = copy_range(from, to, start, end);
        if (result < 0)
            return result;
    }
    return or_errno(ftruncate(to, info.st_size));
}

typedef struct {
    int fd;
    char name[32];
} Draft;

static Draft begin_draft(int objects)
{
    Draft draft = {.fd = -EEXIST};
    for (unsigned i = 0; draft.fd == -EEXIST; i++) {
        snprintf(draft.name, sizeof draft.name, DRAFT_PREFIX "%d-%u", getpid(), i);
        draft.fd = or_errno(openat(objects, draft.name, NEW_FILE, PRIVATE_FILE));
    }
    return draft;
}

/* It takes the place of an object of the same name, which may be damaged. */
static int end_draft(int objects, const Draft *draft, const Digest *digest, int result)
{
    if (close(draft->fd) < 0 && result == 0)
        result = or_errno(-1);
    if (result == 0)
        result = or_errno(renameat(objects, draft->name, objects, digest_text(digest).text));
    if (result < 0)
        unlinkat(objects, draft->name, 0);
    return result;
}

int objects_add_bytes(int objects, const Digest *digest, const void *bytes, size_t size)
{
    /* A new one can do without a draft, because no object is ever trusted unchecked. */
    const int fd = or_errno(openat(objects, digest_text(digest).text, NEW_FILE, PRIVATE_FILE));
    if (fd >= 0) {
        const int result = write_all(fd, bytes, size);
        return close(fd) < 0 ? or_errno(-1) : result;
    }
    if (fd != -EEXIST)
        return fd;
    AUTO_CLOSE int existing = objects_open_checked(objects, digest);
    if (existing >= 0)
        return 0;
    const Draft draft = begin_draft(objects);
    return draft.fd < 0 ? draft.fd
                        : end_draft(objects, &draft, digest, write_all(draft.fd, bytes, size));
}

int objects_add_file(int objects, int fd, Digest *ret_digest, off_t *ret_size)
{
    const Draft draft = begin_draft(objects);
    if (draft.fd < 0)
        return draft.fd;
    int result = clone_contents(fd, draft.fd);
    if (result == 0)
        result = digest_of_file(draft.fd, ret_digest, ret_size);
    return end_draft(objects, &draft, ret_digest, result);
}

int objects_open_checked(int objects, const Digest *digest)
{
    AUTO_CLOSE int fd = or_errno(openat(objects, digest_text(digest).text, O_RDONLY | O_CLOEXEC));
    if (fd < 0)
        return fd;
    Digest found;
    off_t size;
    const int result = digest_of_file(fd, &found, &size);
    if (result < 0)
        return result;
    return same_digest(&found, digest) ? take_descriptor(&fd) : -EBADMSG;
}

int objects_read(int objects, const Digest *digest, Buffer *out)
{
    AUTO_CLOSE int fd = objects_open_checked(objects, digest);
    return fd < 0 ? fd : read_file_at(objects, digest_text(digest).text, SIZE_MAX, out);
}
