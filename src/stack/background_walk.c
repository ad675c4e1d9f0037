#include "stack/background_walk.h"

#include "base/clock.h"
#include "base/thread.h"
#include "stack/walk.h"

static pthread_t thread;
static bool has_thread;
static Walk walk;

static void *walk_and_forget(void *unused)
{
    CodeMap map = {0};
    walk.map = &map;
    walk_to_end(&walk);
    stack_free(&walk.stack);
    code_map_free(&map);
    walk.map = NULL;
    return unused;
}

void background_walk_start(pid_t tid)
{
    background_walk_finish();
    walk = (Walk){.tid = tid};
    /* Only the tracer's own thread may ask for registers. */
    has_thread = walk_load_registers(&walk) && thread_start(walk_and_forget, NULL, &thread);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const struct timespec until = to_timespec(now.tv_sec * SECOND + now.tv_nsec + MILLISECOND);
    has_thread = has_thread && pthread_timedjoin_np(thread, NULL, &until) != 0;
}

bool background_walk_is_running(void)
{
    has_thread = has_thread && pthread_tryjoin_np(thread, NULL) != 0;
    return has_thread;
}

void background_walk_finish(void)
{
    if (has_thread)
        pthread_join(thread, NULL);
    has_thread = false;
}
