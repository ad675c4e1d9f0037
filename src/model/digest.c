#include "model/digest.h"

#include "base/file.h"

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
