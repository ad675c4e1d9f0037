#include "runner/markers.h"

#include "base/memory.h"

static void markers_remove(Markers *markers, pid_t tid)
{
    for (size_t i = markers->count; i-- > 0;) {
        if (markers->items[i].tid == tid) {
            free(markers->items[i].name);
            markers->items[i] = markers->items[--markers->count];
        }
    }
}

void markers_set(Markers *markers, pid_t tid, const char *name)
{
    markers_remove(markers, 0);
    markers_remove(markers, tid);
    APPEND(markers->items, markers->count, (ThreadMarker){tid, *name ? copy_text(name) : NULL});
}

void markers_end_thread(Markers *markers, pid_t tid)
{
    /* A runtime may open files on a thread of its own, so a lone marker outlives its thread. */
    if (markers->count == 1 && markers->items[0].tid == tid)
        markers->items[0].tid = 0;
    else
        markers_remove(markers, tid);
}

const char *markers_get(const Markers *markers, pid_t tid)
{
    const char *shared = NULL;
    size_t named = 0;
    for (size_t i = 0; i < markers->count; i++) {
        const ThreadMarker *const marker = &markers->items[i];
        if (marker->tid == tid)
            return marker->name;
        if (marker->name) {
            shared = marker->name;
            named++;
        }
    }
    return named == 1 ? shared : NULL;
}

void markers_free(Markers *markers)
{
    for (size_t i = 0; i < markers->count; i++)
        free(markers->items[i].name);
    free(markers->items);
    *markers = (Markers){0};
}
