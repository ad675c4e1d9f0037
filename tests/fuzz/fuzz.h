/* What the libFuzzer targets share. */
#pragma once

#include "base/file.h"
#include "base/memory.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL. */
static inline char *input_as_text(const uint8_t *data, size_t size)
{
    return copy_prefix(size ? (const char *)data : "", size);
}

/* A nameless file that holds the input. */
static inline int input_as_file(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0 || write_all(fd, data, size) < 0)
        abort();
    return fd;
}
