/* Plans for a call to run otherwise than it was made. The tracer applies and undoes them. */
#pragma once

#include "syscall/call.h"

/* What each thread is given of its own for new arguments. */
enum {
    SCRATCH_SIZE = 256 * 1024
};

/* Returns the address that these bytes will have in the tracee. */
uint64_t rewrite_place(Call *call, const void *bytes, size_t size);

void rewrite_argument(Call *call, Operand operand, uint64_t value);
void rewrite_number(Call *call, long number);

/* Before the call is made, the descriptor is opened afresh on `path`, which this takes. */
void rewrite_descriptor(Call *call, int fd, char *path);
