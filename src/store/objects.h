/*
 * The store's saved contents, each in a file named by its digest or in a pack. Failures are
 * negative errnos, and -EBADMSG stands for a copy that is damaged.
 */
#pragma once

#include "base/buffer.h"
#include "model/state.h"
#include "store/packs.h"

typedef struct Objects Objects;

/* Makes their directory if need be. While anybody has them open, nothing is swept. */
int objects_open(const char *store, Objects **ret_objects);

/* Closes *slot if it is not NULL, and sets it to NULL. */
void objects_close(Objects **slot);
#define AUTO_OBJECTS __attribute__((cleanup(objects_close)))

int objects_add_bytes(Objects *objects, const Digest *digest, const void *bytes, size_t size);

/* The digest and size are those of the copy, and so right even if the file changes meanwhile. */
int objects_add_file(Objects *objects, int fd, Digest *ret_digest, off_t *ret_size);

/* Waits until all that was added is on disk, also where it was in the store already. */
int objects_sync(Objects *objects);

/* Whether a sync of the pack that we append to would do that. Its descriptor is -1 without one. */
bool objects_only_pack_is_unsynced(const Objects *objects, int *ret_pack);

/* A digest that is not set passes. */
int objects_check(Objects *objects, const Digest *digest);

/* Whether all of a state can be put back: -ENODATA if it was never saved. */
int objects_check_state(Objects *objects, const State *state);

/* Such a failure in words, as in "the saved copy is damaged". */
const char *objects_fault(int code);

/* Whether the first `size` bytes of a sound object have the digest `start`. */
bool objects_starts_with(Objects *objects, const Digest *digest, size_t size, const Digest *start);

/* These two check it first. */
int objects_read(Objects *objects, const Digest *digest, Buffer *out);
int objects_send(Objects *objects, const Digest *digest, int to);

/* Fills an empty file with an object that has been checked. Holes stay holes. */
int objects_fill(Objects *objects, const Digest *digest, int file);

/* As `objects_open`, for the one who sweeps: -EWOULDBLOCK while anybody has them open. */
int objects_open_alone(const char *store, Objects **ret_objects);

/* Removes all but those whose digests are keys of `wanted`, which it uses up. */
int objects_sweep(Objects *objects, Map *wanted, Dropped *dropped);
