#include "trace/signal_relay.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* Whoever signals our whole group reaches COMMAND too. We wait this long to see if that was so. */
#define ECHO_WINDOW (40 * MILLISECOND)

/* The alarm repeats, since one that rings just before we begin to wait is lost. */
#define ALARM_REPEAT (5 * MILLISECOND)
#define ALARM_SIGNAL SIGRTMIN

typedef enum {
    NOT_RECEIVED,
    FROM_PROCESS,
    FROM_TERMINAL
} Sender;

static const int relayed[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                              SIGALRM, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};

/* Failures to write are handled where they happen, and we must be able to wait for children. */
static const int silenced[] = {SIGPIPE, SIGXFSZ, SIGCHLD};

static struct sigaction inherited_actions[NSIG];
static sigset_t inherited_mask;
static sigset_t held;
static timer_t alarm_timer;

static volatile sig_atomic_t needs_attention;
static volatile sig_atomic_t received[NSIG];
static Nanoseconds due[NSIG];
static Nanoseconds delivered[NSIG];
static bool is_suspended_by_terminal;

static bool is_terminal_stop(int signal)
{
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)context;
    const int saved = errno;
    needs_attention = true;
    if (signal != ALARM_SIGNAL) {
        /* A hang-up goes to the session leader alone, and an inherited alarm only to us. */
        const bool is_for_group =
            info->si_code == SI_KERNEL && signal != SIGHUP && signal != SIGALRM;
        received[signal] = is_for_group ? FROM_TERMINAL : FROM_PROCESS;
        relay_set_alarm(clock_now() + ALARM_REPEAT);
    }
    errno = saved;
}

static void catch_signal(int signal, struct sigaction *ret_previous)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, ret_previous);
}

void relay_hold(void)
{
    sigemptyset(&held);
    sigaddset(&held, ALARM_SIGNAL);
    for (size_t i = 0; i < COUNT_OF(relayed); i++)
        sigaddset(&held, relayed[i]);
    sigprocmask(SIG_BLOCK, &held, &inherited_mask);
    for (size_t i = 0; i < COUNT_OF(relayed); i++)
        catch_signal(relayed[i], &inherited_actions[relayed[i]]);
    catch_signal(ALARM_SIGNAL, &inherited_actions[ALARM_SIGNAL]);
    for (size_t i = 0; i < COUNT_OF(silenced); i++) {
        const struct sigaction action = {.sa_handler = silenced[i] == SIGCHLD ? SIG_DFL : SIG_IGN};
        sigaction(silenced[i], &action, &inherited_actions[silenced[i]]);
    }
}

static void restore_held(bool drops_pending)
{
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&held, number) != 1)
            continue;
        if (drops_pending)
            sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
        sigaction(number, &inherited_actions[number], NULL);
    }
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}

void relay_release(void)
{
    restore_held(true);
}

void relay_restore_inherited(void)
{
    for (size_t i = 0; i < COUNT_OF(silenced); i++)
        sigaction(silenced[i], &inherited_actions[silenced[i]], NULL);
    restore_held(false);
}

int relay_start(Error *error)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = ALARM_SIGNAL};
    if (timer_create(CLOCK_MONOTONIC, &event, &alarm_timer) < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot make a timer");
    needs_attention = true;
    sigprocmask(SIG_UNBLOCK, &held, NULL);
    return 0;
}

void relay_stop(void)
{
    sigprocmask(SIG_BLOCK, &held, NULL);
    timer_delete(alarm_timer);
}

bool relay_needs_attention(void)
{
    if (!needs_attention)
        return false;
    needs_attention = false;
    return true;
}

void relay_ask_for_attention(void)
{
    needs_attention = true;
}

void relay_set_alarm(Nanoseconds when)
{
    const struct itimerspec setting = {to_timespec(ALARM_REPEAT), to_timespec(when)};
    timer_settime(alarm_timer, TIMER_ABSTIME, &setting, NULL);
}

void relay_note_delivery(int signal)
{
    delivered[signal] = clock_now();
}

static void take_in(Tracer *tracer, int signal, Sender sender)
{
    /* With COMMAND gone, whoever asks the run to end is asking those that linger. */
    if (tracer->phase == PHASE_GRACE &&
        (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT))
        tracer->phase_ends = clock_now();
    if (is_terminal_stop(signal))
        is_suspended_by_terminal = true;
    if (sender == FROM_PROCESS && !due[signal])
        due[signal] = clock_now() + ECHO_WINDOW;
    /* Without us, COMMAND would lead the terminal's group and could not have left it. */
    if (sender == FROM_TERMINAL && !tracer->has_root_ended && getpgid(tracer->root) == tracer->root)
        killpg(tracer->root, signal);
}

Nanoseconds relay_forward(Tracer *tracer)
{
    Nanoseconds next = 0;
    for (size_t i = 0; i < COUNT_OF(relayed); i++) {
        const int signal = relayed[i];
        const Sender sender = (Sender)received[signal];
        if (sender != NOT_RECEIVED) {
            received[signal] = NOT_RECEIVED;
            take_in(tracer, signal, sender);
        }
        if (due[signal] && due[signal] <= clock_now()) {
            if (!tracer->has_root_ended && delivered[signal] < due[signal] - 2 * ECHO_WINDOW)
                kill(tracer->root, signal);
            due[signal] = 0;
        }
        if (due[signal] && (!next || due[signal] < next))
            next = due[signal];
    }
    relay_follow_stop(tracer);
    return next;
}

void relay_follow_stop(Tracer *tracer)
{
    /* Not for a stop from inside the run: whoever is to undo that needs us awake. */
    const int signal = tracer->root_stop_signal;
    if (!is_suspended_by_terminal || !signal || tracer->has_root_ended)
        return;
    is_suspended_by_terminal = false;
    if (signal != SIGSTOP)
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(signal);
    if (signal != SIGSTOP)
        catch_signal(signal, NULL);
    due[SIGTSTP] = due[SIGTTIN] = due[SIGTTOU] = 0;
}
