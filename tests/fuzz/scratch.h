/* For the targets whose parser finds its file by name. */
#pragma once

#include "base/pathname.h"
#include "base/tree.h"
#include "fuzz.h"

#include <unistd.h>

/* In memory, since rewriting a pack waits for the disk. */
static char scratch[] = "/dev/shm/unscathed-fuzz-XXXXXX";

static inline void remove_scratch(void)
{
    remove_tree(scratch);
}

/* Writes the input to `name` in `scratch`, with any parents. All of it is removed on exit. */
static inline void input_as_scratch_file(const char *name, const uint8_t *data, size_t size)
{
    static bool is_made;
    if (!is_made && (!mkdtemp(scratch) || atexit(remove_scratch) != 0))
        abort();
    is_made = true;
    AUTO_FREE char *path = path_join(scratch, name);
    AUTO_FREE char *parent = path_parent(path);
    make_directories(parent, S_IRWXU);
    unlink(path);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0 || write_all(fd, data, size) < 0)
        abort();
}
