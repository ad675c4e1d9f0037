#include "base/clone.h"

#include "base/file.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK = 64 * 1024
};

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
