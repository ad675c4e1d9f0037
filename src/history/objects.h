/* The store's saved contents, each once, in a file named by its digest. Failures are errnos. */
#pragma once

#include "base/buffer.h"
#include "history/digest.h"

#define DRAFT_PREFIX "draft-"

/*
 * Returns a descriptor of the objects' directory, which it makes if need be. While that is open,
 * nothing is swept.
 */
int objects_open(const char *store);

/* The same for the one who sweeps, or -EWOULDBLOCK while anybody has them open. */
int objects_open_alone(const char *store);

int objects_add_bytes(int objects, const Digest *digest, const void *bytes, size_t size);

/* The digest and size are those of the copy, and so right even if the file changes meanwhile. */
int objects_add_file(int objects, int fd, Digest *ret_digest, off_t *ret_size);

/* These two give -EBADMSG for an object that is damaged. The first returns a descriptor. */
int objects_open_checked(int objects, const Digest *digest);
int objects_read(int objects, const Digest *digest, Buffer *out);

/* Copies a whole file into an empty one, sharing its blocks if it can and keeping its holes. */
int clone_contents(int from, int to);
