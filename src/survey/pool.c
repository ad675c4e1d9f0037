#include "survey/pool.h"

#include "base/file.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Then, or on another signal, a worker is killed with its run, and `gc` gets its temp directory. */
#define TIME_TO_STOP (10 * SECOND)

int pool_open(const RunSettings *settings, Pool *ret_pool, Error *error)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&watched, endings[i]);
    }
    *ret_pool = (Pool){.settings = settings, .signals = signalfd(-1, &watched, SFD_CLOEXEC)};
    if (ret_pool->signals < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot watch for signals");
    sigprocmask(SIG_BLOCK, &watched, &ret_pool->inherited_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    return 0;
}

void pool_close(Pool *pool)
{
    free(pool->running);
    close_descriptor(&pool->signals);
    sigprocmask(SIG_SETMASK, &pool->inherited_mask, NULL);
}

static int start(Pool *pool, const Batch *batch, size_t number, Error *error)
{
    Trial *const trial = NEW(Trial);
    trial->number = number;
    batch->prepare(trial, batch->context);
    if (trial_start(trial, pool->settings, &pool->inherited_mask, error) < 0) {
        trial_free(trial);
        return -1;
    }
    pool->running[pool->count++] = trial;
    for (size_t i = 0; pool->count > 1 && i < pool->count; i++)
        pool->running[i]->ran_beside_another = true;
    return 0;
}

/* Waits for one round of output or a signal. Returns a trial that is over, or NULL. */
static Trial *attend(Pool *pool, int milliseconds)
{
    AUTO_FREE struct pollfd *polled = allocate_zeroed(pool->count + 1, sizeof *polled);
    for (size_t i = 0; i < pool->count; i++)
        polled[i] = (struct pollfd){.fd = pool->running[i]->output, .events = POLLIN};
    polled[pool->count] = (struct pollfd){.fd = pool->signals, .events = POLLIN};
    if (poll(polled, pool->count + 1, milliseconds) <= 0)
        return NULL;
    struct signalfd_siginfo signal;
    if (polled[pool->count].revents && read(pool->signals, &signal, sizeof signal) > 0) {
        pool->interruption = (int)signal.ssi_signo;
        return NULL;
    }
    for (size_t i = 0; i < pool->count; i++) {
        Trial *const trial = pool->running[i];
        if (polled[i].revents && !trial_read(trial)) {
            pool->running[i] = pool->running[--pool->count];
            return trial;
        }
    }
    return NULL;
}

static void signal_all(const Pool *pool, int signal)
{
    for (size_t i = 0; i < pool->count; i++)
        kill(pool->running[i]->worker, signal);
}

static void stop_all(Pool *pool)
{
    const Nanoseconds deadline = clock_now() + TIME_TO_STOP;
    const int first = pool->interruption;
    pool->interruption = 0;
    signal_all(pool, SIGTERM);
    while (pool->count > 0) {
        const Nanoseconds left = pool->interruption ? 0 : deadline - clock_now();
        if (left <= 0)
            signal_all(pool, SIGKILL);
        Trial *const trial = attend(pool, left > 0 ? (int)(left / MILLISECOND) + 1 : -1);
        if (trial) {
            trial_discard(trial, pool->settings->store);
            trial_free(trial);
        }
    }
    pool->interruption = first;
}

int pool_run(Pool *pool, const Batch *batch, Error *error)
{
    int result = 0;
    pool->running = reallocate(pool->running, batch->width, sizeof(Trial *));
    for (size_t next = 0;
         result == 0 && !pool->interruption && (next < batch->count || pool->count > 0);) {
        if (next < batch->count && pool->count < batch->width) {
            result = start(pool, batch, next++, error);
            continue;
        }
        Trial *const trial = attend(pool, -1);
        if (!trial)
            continue;
        result = trial_conclude(trial, error);
        if (result == 0)
            result = batch->conclude(trial, batch->context, error);
        trial_free(trial);
    }
    stop_all(pool);
    return result;
}
