/* Time that only moves forward. */
#pragma once

#include <stdint.h>
#include <time.h>

typedef int64_t Nanoseconds;

#define MILLISECOND ((Nanoseconds)1000000)
#define SECOND (1000 * MILLISECOND)

static inline Nanoseconds clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static inline struct timespec to_timespec(Nanoseconds time)
{
    return (struct timespec){time / SECOND, time % SECOND};
}
