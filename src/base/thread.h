#pragma once

#include <pthread.h>
#include <stdbool.h>

/* The new thread takes no signals: they are all for the tracer's own. */
bool thread_start(void *(*work)(void *context), void *context, pthread_t *ret_thread);
