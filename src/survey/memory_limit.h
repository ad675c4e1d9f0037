/* What the machine has, and keeping a mutant from taking all of its memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

size_t count_processors(void);

/* In bytes: the machine's, or less if a control group says so. */
uint64_t usable_memory(void);

/* The bytes that the processes which `tracer` traces hold. Above `limit`, they are all killed. */
uint64_t enforce_memory_limit(pid_t tracer, uint64_t limit);
