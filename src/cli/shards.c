#include "cli/shards.h"

#include "base/file.h"
#include "store/merge.h"

#include <sys/mman.h>
#include <unistd.h>

static int open_shard(const char *path, Inventory *ret_shard, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot read %s", path);
    if (inventory_open(fd, path, ret_shard, error) < 0)
        return -1;
    take_descriptor(&fd);
    return 0;
}

static int spool_merged(const Inventory *shards, size_t count, const char *directory, Error *error)
{
    AUTO_CLOSE int fd = open_nameless_file(directory);
    if (fd < 0)
        fd = memfd_create("merged", MFD_CLOEXEC);
    FILE *const out = fd < 0 ? NULL : fopen(descriptor_path(fd).text, "we");
    if (!out)
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot write in %s", directory);
    const int result = inventories_merge(shards, count, out, error);
    const bool has_failed = ferror(out);
    if ((fclose(out) != 0 || has_failed) && result == 0)
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot write in %s", directory);
    return result < 0 ? -1 : take_descriptor(&fd);
}

int merge_inventory_files(const StringList *paths, const char *directory, Error *error)
{
    AUTO_FREE Inventory *shards = allocate_zeroed(paths->count, sizeof(Inventory));
    size_t count = 0;
    while (count < paths->count && open_shard(paths->items[count], &shards[count], error) == 0)
        count++;
    const int result = count < paths->count ? -1 : spool_merged(shards, count, directory, error);
    for (size_t i = 0; i < count; i++) {
        close(shards[i].fd);
        inventory_close(&shards[i]);
    }
    return result;
}
