#include "survey/trial.h"

#include "base/file.h"
#include "base/text.h"
#include "run/run.h"
#include "store/inventory.h"
#include "store/store.h"
#include "survey/memory_limit.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#define BUILD_FAILED "unscathed: the build failed, so no test was run"

enum {
    CHUNK = 64 * 1024,
    SHOWN_LINES = 20,
    SAMPLE_MILLISECONDS = 100,
    TIME_STEP = 2, /* seconds: the coarsest that a file system or a build cache keeps */
};

static void append_quoted(Buffer *script, const char *word)
{
    buffer_append_text(script, " '");
    for (; *word; word++) {
        if (*word == '\'')
            buffer_append_text(script, "'\\'");
        buffer_append_byte(script, *word);
    }
    buffer_append_byte(script, '\'');
}

/* A shell string gets no shell of its own, which `--stub sh` would not run. */
static void append_command(Buffer *script, const StringList *argv)
{
    const bool is_string =
        argv->count == 3 && same_text(argv->items[0], "/bin/sh") && same_text(argv->items[1], "-c");
    buffer_append_text(script, is_string ? "eval" : "exec");
    for (size_t i = is_string ? 2 : 0; i < argv->count; i++)
        append_quoted(script, argv->items[i]);
}

static StringList whole_command(const Trial *trial)
{
    if (trial->build->count == 0)
        return *trial->command;
    Buffer script = {0};
    buffer_append_byte(&script, '(');
    append_command(&script, trial->build);
    buffer_append_text(&script, ") || { echo; echo '" BUILD_FAILED "'; exit 1; }; ");
    append_command(&script, trial->command);
    StringList argv = {0};
    list_add(&argv, "/bin/sh");
    list_add(&argv, "-c");
    list_add_owned(&argv, buffer_take(&script));
    return argv;
}

/* Later than all that was built from the file, and not the time that a cache has noted for it. */
static struct timespec fresh_time(const char *path)
{
    struct timespec now;
    struct stat info;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (stat(path, &info) < 0 || info.st_mtim.tv_sec + TIME_STEP < now.tv_sec)
        return now;
    return (struct timespec){info.st_mtim.tv_sec + TIME_STEP + 1, 0};
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is freed with the trial */
void trial_add_file(Trial *trial, const SourceFile *source, char *contents)
{
    APPEND(trial->files.items, trial->files.count,
           (ReplacedFile){source->path, contents, fresh_time(source->path)});
}

/* In a session of its own, so that Ctrl-C cannot fail a test and pass for a kill. */
static int isolate(const char *root, int output, Error *error)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0 ||
        dup2(nothing, STDIN_FILENO) < 0 || setsid() < 0 ||
        prctl(PR_SET_PDEATHSIG, SIGTERM, 0, 0, 0) < 0 || chdir(root) < 0 ||
        setenv("PWD", root, 1) < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot start a run in %s", root);
    return 0;
}

static _Noreturn void work(const Trial *trial, RunSettings settings, int output)
{
    Error error;
    if (isolate(settings.root, output, &error) < 0)
        _exit(error_print(&error));
    settings.command = whole_command(trial);
    settings.output = format_text("/dev/fd/%d", trial->record);
    settings.timeout = trial->timeout;
    settings.verbosity = VERBOSITY_QUIET;
    settings.checks = false;
    settings.is_in_survey = true;
    settings.replaced = trial->files.items;
    settings.replaced_count = trial->files.count;
    settings.lists_project_reads = trial->lists_project_reads;
    settings.spared = trial->spared;
    _exit(run_command(&settings));
}

/* The worker gets `mask` as its signal mask. */
static int trial_start(Trial *trial, const RunSettings *settings, const sigset_t *mask,
                       Error *error)
{
    int ends[2];
    trial->output_pipe = -1;
    trial->record = memfd_create("inventory", MFD_CLOEXEC);
    if (trial->record < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot make a pipe for a run's output");
    AUTO_CLOSE int theirs = ends[1];
    trial->output_pipe = ends[0];
    if (trial->build->count > 0)
        list_add(&trial->output.wanted, BUILD_FAILED);
    trial->worker = fork();
    if (trial->worker < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot start a process");
    if (trial->worker == 0) {
        close_descriptor(&trial->output_pipe);
        sigprocmask(SIG_SETMASK, mask, NULL);
        work(trial, *settings, theirs);
    }
    return 0;
}

/* Takes in what can be read from `output`. At its end, reaps the worker and returns false. */
static bool trial_read(Trial *trial)
{
    char chunk[CHUNK];
    const ssize_t size = TEMP_FAILURE_RETRY(read(trial->output_pipe, chunk, sizeof chunk));
    if (size > 0) {
        output_add(&trial->output, chunk, (size_t)size);
        return true;
    }
    output_finish(&trial->output);
    close_descriptor(&trial->output_pipe);
    TEMP_FAILURE_RETRY(waitpid(trial->worker, &trial->worker_status, 0));
    return false;
}

void trial_show_output(const Trial *trial)
{
    AUTO_BUFFER Buffer kept = {0};
    AUTO_LIST StringList lines = {0};
    output_append_kept(&trial->output, &kept);
    list_add_split(&lines, buffer_text(&kept), "\r\n");
    for (size_t i = lines.count > SHOWN_LINES ? lines.count - SHOWN_LINES : 0; i < lines.count;
         i++) {
        AUTO_BUFFER Buffer line = {0};
        append_printable(&line, lines.items[i]);
        fprintf(stderr, "  | %s\n", buffer_text(&line));
    }
}

/* Opens the inventory of a trial that is over. It fails if the arm itself did. */
static int trial_conclude(Trial *trial, Error *error)
{
    const int status = trial->worker_status;
    if (WIFEXITED(status) &&
        inventory_open(trial->record, "a run's inventory", &trial->run, error) == 0 &&
        (WEXITSTATUS(status) != EXIT_OWN_ERROR || trial->run.head.exit.code == EXIT_OWN_ERROR))
        return 0;
    trial_show_output(trial);
    return FAIL(error, STAGE_SET_UP, "the arm for %s %s", trial->name,
                WIFEXITED(status) ? "failed, as it says above" : "was killed by a signal");
}

bool trial_has_passed(const Trial *trial)
{
    return trial->run.head.exit.code == 0 && !trial->run.head.timed_out;
}

bool trial_build_has_failed(const Trial *trial)
{
    return !trial_has_passed(trial) && output_has_new_line(&trial->output, BUILD_FAILED, NULL);
}

void trial_store_output(const Trial *trial, const char *store)
{
    const char *const id = trial->run.head.id;
    if (!id)
        return;
    AUTO_FREE char *inventory = store_inventory_path(store, id);
    AUTO_FREE char *path = store_output_path(inventory);
    AUTO_BUFFER Buffer kept = {0};
    output_append_kept(&trial->output, &kept);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    /* Its absence is reported to whoever asks for it, which is better than a part of it. */
    if (fd >= 0 && write_all(fd, buffer_text(&kept), kept.length) < 0)
        unlink(path);
}

void trial_discard(Trial *trial, const char *store)
{
    Error ignored;
    if (!trial->run.source)
        inventory_open(trial->record, "", &trial->run, &ignored);
    const char *const id = trial->run.head.id;
    if (id)
        store_abandon_run(store, id);
}

static void trial_free(Trial *trial)
{
    for (size_t i = 0; i < trial->files.count; i++)
        free((char *)trial->files.items[i].contents);
    free(trial->files.items);
    free(trial->name);
    output_free(&trial->output);
    run_close(&trial->run);
    close_descriptor(&trial->output_pipe);
    close_descriptor(&trial->record);
    free(trial);
}

/* Then, or on another signal, a worker is killed with its run, and `gc` gets its temp directory. */
#define TIME_TO_STOP (10 * SECOND)

int pool_open(const RunSettings *settings, Pool *ret_pool, Error *error)
{
    static const int fatal_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&watched, fatal_signals[i]);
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

/* Returns whether there was one to start, or -1. */
static int add_trial(Pool *pool, const Batch *batch, Error *error)
{
    Trial *const trial = NEW(Trial);
    if (!batch->prepare(trial, pool->count, batch->context)) {
        free(trial);
        return 0;
    }
    if (trial_start(trial, pool->settings, &pool->inherited_mask, error) < 0) {
        trial_free(trial);
        return -1;
    }
    pool->running[pool->count++] = trial;
    for (size_t i = 0; pool->count > 1 && i < pool->count; i++)
        pool->running[i]->ran_beside_another = true;
    return 1;
}

static void sample_memory(Pool *pool)
{
    if (clock_now() < pool->next_sample)
        return;
    for (size_t i = 0; i < pool->count; i++) {
        Trial *const trial = pool->running[i];
        const uint64_t used = enforce_memory_limit(
            trial->worker, trial->memory_limit > 0 ? trial->memory_limit : UINT64_MAX);
        trial->peak_memory = used > trial->peak_memory ? used : trial->peak_memory;
    }
    pool->next_sample = clock_now() + SAMPLE_MILLISECONDS * MILLISECOND;
}

/* Waits for one round of output or a signal. Returns a trial that is over, or NULL. */
static Trial *wait_for_output(Pool *pool, int milliseconds)
{
    AUTO_FREE struct pollfd *polled = allocate_zeroed(pool->count + 1, sizeof *polled);
    for (size_t i = 0; i < pool->count; i++)
        polled[i] = (struct pollfd){.fd = pool->running[i]->output_pipe, .events = POLLIN};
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
        Trial *const trial = wait_for_output(pool, left > 0 ? (int)(left / MILLISECOND) + 1 : -1);
        if (trial) {
            trial_discard(trial, pool->settings->store);
            trial_free(trial);
        }
    }
    pool->interruption = first;
}

int pool_run(Pool *pool, const Batch *batch, size_t width, Error *error)
{
    int result = 0;
    pool->running = reallocate(pool->running, width, sizeof(Trial *));
    while (result == 0 && !pool->interruption) {
        const int started = pool->count < width ? add_trial(pool, batch, error) : 0;
        if (started < 0)
            result = -1;
        if (started != 0)
            continue;
        if (pool->count == 0)
            break;
        sample_memory(pool);
        Trial *const trial = wait_for_output(pool, SAMPLE_MILLISECONDS);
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
