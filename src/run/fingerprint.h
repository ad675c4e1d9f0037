/* One hash over a whole tree: its names, types, modes, owners, contents and link targets. */
#pragma once

#include <nettle/sha2.h>

typedef struct {
    uint8_t bytes[SHA256_DIGEST_SIZE];
} Fingerprint;

/* Returns a negative errno if some of the tree cannot be read. */
int fingerprint_tree(int directory, Fingerprint *ret_fingerprint);
