#include "base/thread.h"

#include <signal.h>

bool thread_start(void *(*work)(void *context), void *context, pthread_t *ret_thread)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(ret_thread, NULL, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}
