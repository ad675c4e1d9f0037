/* The seccomp programs, made from the table, that choose which calls stop. */
#pragma once

#include "tracee/tracee.h"

#include <linux/filter.h>
#include <stdbool.h>

/* What our filters return with a stop, to tell it from one that a tracee's own filter asked for. */
enum {
    FILTER_MARK = 0x7573,
    FILTER_MARK_INTERRUPTIBLE
};

typedef struct {
    struct sock_filter *code;
    size_t length;
    size_t allow, refuse; /* while it is built: the nearest return that allows, and any other */
} Filter;

typedef enum {
    FILTER_EFFECTS,
    FILTER_READS,       /* and opens for reading, listings, and all that look at a path */
    FILTER_INSPECTIONS, /* and all that look at a descriptor's file */
} FilterScope;

/* Stops every call that could have an effect. The caller frees `code`. */
Filter filter_build(FilterScope scope);

/*
 * To be installed before that, where RESULT_REPLACES_FIRST_ARGUMENT: stops the calls that may have
 * to be started again, only so that their arguments can be noted.
 */
Filter filter_build_interruptible(void);

/* For a call that stopped: whether it would have whatever its first argument. */
bool filter_always_stops(const RawCall *call);

/* Added to the main one, it stops plain writes to a descriptor, or to all if `fd` is negative. */
Filter filter_build_writes(Abi abi, int fd);
