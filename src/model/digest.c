#include "model/digest.h"

#include "base/file.h"
#include "base/tree.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <unistd.h>

enum {
    CHUNK = 128 * 1024,
    TEXT_LENGTH = 2 * DIGEST_SIZE,
};

Digest digest_of_bytes(const void *bytes, size_t size)
{
    struct sha256_ctx context;
    Digest digest;
    sha256_init(&context);
    sha256_update(&context, size, bytes);
    sha256_digest(&context, sizeof digest.bytes, digest.bytes);
    return digest;
}

int digest_of_file(int fd, Digest *ret_digest, off_t *ret_size)
{
    struct sha256_ctx context;
    uint8_t chunk[CHUNK];
    off_t offset = 0;
    sha256_init(&context);
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(pread(fd, chunk, sizeof chunk, offset))) != 0;) {
        if (size < 0)
            return or_errno(size);
        sha256_update(&context, (size_t)size, chunk);
        offset += size;
    }
    sha256_digest(&context, sizeof ret_digest->bytes, ret_digest->bytes);
    *ret_size = offset;
    return 0;
}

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

int digest_of_tree(int directory, Digest *ret_digest)
{
    struct sha256_ctx hash;
    struct stat top;
    if (fstat(directory, &top) < 0)
        return or_errno(-1);
    sha256_init(&hash);
    add_status(&hash, &top);
    const int result =
        walk_tree(directory, ".", &(TreeVisitor){.enter = add_entry, .context = &hash});
    sha256_digest(&hash, sizeof ret_digest->bytes, ret_digest->bytes);
    return result;
}

DigestText digest_text(const Digest *digest)
{
    DigestText text = {0};
    base16_encode_update(text.text, sizeof digest->bytes, digest->bytes);
    return text;
}

bool digest_parse(const char *text, Digest *ret_digest)
{
    struct base16_decode_ctx context;
    size_t size = 0;
    base16_decode_init(&context);
    return strlen(text) == TEXT_LENGTH &&
           base16_decode_update(&context, &size, ret_digest->bytes, TEXT_LENGTH, text) &&
           size == DIGEST_SIZE;
}
