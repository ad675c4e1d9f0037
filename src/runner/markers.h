/* The names that a process's threads have given themselves by opening /dev/null/unscathed/NAME. */
#pragma once

#include "base/memory.h"

#include <sys/types.h>

typedef struct {
    pid_t tid;  /* 0 once the thread has ended */
    char *name; /* NULL once it was cleared */
} ThreadMarker;

typedef ARRAY_OF(ThreadMarker) Markers;

void markers_set(Markers *markers, pid_t tid, const char *name);
void markers_end_thread(Markers *markers, pid_t tid);

/* A thread that set none shares the name of the one thread that has one. Otherwise NULL. */
const char *markers_get(const Markers *markers, pid_t tid);

void markers_free(Markers *markers);
