/*
 * A file's extended attributes as one run of bytes: in order of name, the name, a NUL, the value's
 * size in decimal, a NUL and the value. `file` is an O_PATH descriptor, and failures are errnos.
 */
#pragma once

#include "base/buffer.h"

int attributes_read(int file, Buffer *out);

/* Leaves the file with these attributes and no others. */
int attributes_write(int file, const Buffer *attributes);
