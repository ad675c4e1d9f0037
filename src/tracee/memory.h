/*
 * The one reader of a tracee's memory. Errors are negative: -EFAULT is the tracee's own bad
 * pointer, -ESRCH means that it is gone, and anything else that we may not look.
 */
#pragma once

#include "base/list.h"
#include "tracee/tracee.h"

int memory_read(pid_t tid, uint64_t address, void *bytes, size_t size);

/* Reads `count` pointer-sized values, widening those of a 32-bit caller. */
int memory_read_words(pid_t tid, Abi abi, uint64_t address, uint64_t *words, size_t count);

/* A string that does not end within `limit` bytes gives -ENAMETOOLONG. */
int memory_read_string(pid_t tid, uint64_t address, size_t limit, char **ret_text);

/* Reads a NULL-terminated array of strings, such as argv; -E2BIG if no exec would take it. */
int memory_read_strings(pid_t tid, Abi abi, uint64_t address, StringList *strings);

/* Writes even where the tracee itself may only read. */
int memory_write(pid_t tid, uint64_t address, const void *bytes, size_t size);
