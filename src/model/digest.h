/* SHA-256, by which contents are compared and stored. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

enum {
    DIGEST_SIZE = 32
};

/* A zeroed Digest stands for none. */
typedef struct {
    uint8_t bytes[DIGEST_SIZE];
} Digest;

typedef struct {
    char text[2 * DIGEST_SIZE + 1];
} DigestText;

Digest digest_of_bytes(const void *bytes, size_t size);

/* Reads the file from its start, in constant memory. Returns 0 or a negative errno. */
int digest_of_file(int fd, Digest *ret_digest, off_t *ret_size);

/* Of names, modes, owners and contents. Returns a negative errno if any of it cannot be read. */
int digest_of_tree(int directory, Digest *ret_digest);

DigestText digest_text(const Digest *digest);
bool digest_parse(const char *text, Digest *ret_digest);

static inline bool same_digest(const Digest *left, const Digest *right)
{
    return memcmp(left, right, sizeof *left) == 0;
}

static inline bool digest_is_set(const Digest *digest)
{
    return !same_digest(digest, &(Digest){0});
}
