#include "run/fingerprint.h"

#include "base/file.h"
#include "base/tree.h"

#include <nettle/sha2.h>
#include <unistd.h>

static void add_text(struct sha256_ctx *hash, const char *text)
{
    sha256_update(hash, strlen(text) + 1, (const uint8_t *)text);
}

static void add_status(struct sha256_ctx *hash, const struct stat *info)
{
    const uint64_t facts[] = {info->st_mode, info->st_uid, info->st_gid,
                              S_ISREG(info->st_mode) ? (uint64_t)info->st_size : 0};
    sha256_update(hash, sizeof facts, (const uint8_t *)facts);
}

static int add_contents(struct sha256_ctx *hash, const TreeEntry *entry)
{
    AUTO_CLOSE int fd = or_errno(
        openat(entry->directory, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    uint8_t chunk[64 * 1024];
    int size = fd;
    while (fd >= 0 && (size = or_errno(read(fd, chunk, sizeof chunk))) > 0)
        sha256_update(hash, (size_t)size, chunk);
    return size;
}

static int add_entry(const TreeEntry *entry, void *context)
{
    AUTO_FREE char *target = NULL;
    add_text(context, entry->path);
    add_status(context, &entry->info);
    if (S_ISLNK(entry->info.st_mode) && read_link_at(entry->directory, entry->name, &target) == 0)
        add_text(context, target);
    return S_ISREG(entry->info.st_mode) ? add_contents(context, entry) : WALK_CONTINUE;
}

int fingerprint_tree(int directory, Digest *ret_fingerprint)
{
    struct sha256_ctx hash;
    struct stat top;
    if (fstat(directory, &top) < 0)
        return or_errno(-1);
    sha256_init(&hash);
    add_status(&hash, &top);
    const int result =
        walk_tree(directory, ".", &(TreeVisitor){.enter = add_entry, .context = &hash});
    sha256_digest(&hash, sizeof ret_fingerprint->bytes, ret_fingerprint->bytes);
    return result;
}
