#include "survey/survey.h"

#include "analysis/escapes.h"
#include "base/text.h"
#include "report/formats.h"
#include "run/destination.h"
#include "run/pruning.h"
#include "store/survey_file.h"
#include "survey/results.h"
#include "survey/trial.h"

#include <sched.h>
#include <stdio.h>

#define TIMEOUT_MARGIN (5 * SECOND)
#define CLEAR_LINE "\r\033[K"

enum {
    TIMEOUT_FACTOR = 3,
    MINUTE = 60,
    HOUR = 3600,
};

/* How far a survey is: one line that is redrawn on a terminal, a line for each step in a log. */
typedef struct {
    bool is_silent;
    bool is_redrawn;
    size_t total;
    size_t done;
    size_t killed;
    size_t dangerous;
    Nanoseconds began;
} Progress;

static Progress progress_make(size_t total, bool is_silent)
{
    const bool is_redrawn = isatty(STDERR_FILENO) && !same_optional(getenv("TERM"), "dumb");
    return (Progress){
        .is_silent = is_silent, .is_redrawn = is_redrawn && !is_silent, .total = total};
}

/* It returns to the start of the line, so that any other message takes its place. */
static void redraw(const Progress *progress, Nanoseconds left)
{
    const long long seconds = left / SECOND + 1;
    AUTO_FREE char *estimate = seconds > 2LL * HOUR     ? format_text("%lld h", seconds / HOUR)
                               : seconds > 2LL * MINUTE ? format_text("%lld min", seconds / MINUTE)
                                                        : format_text("%lld s", seconds);
    fprintf(stderr, CLEAR_LINE "%zu/%zu: %zu killed, %zu dangerous; about %s left\r",
            progress->done, progress->total, progress->killed, progress->dangerous, estimate);
}

/* `expected` is a first guess at how long all the mutants will take. */
static void progress_begin(Progress *progress, Nanoseconds expected)
{
    progress->began = clock_now();
    if (progress->is_redrawn)
        redraw(progress, expected);
}

static void progress_add(Progress *progress, const SurveyResult *mutant, size_t escapes)
{
    progress->done++;
    progress->killed += mutant->verdict == MUTANT_KILLED;
    progress->dangerous += escapes > 0;
    if (progress->is_redrawn) {
        const Nanoseconds each = (clock_now() - progress->began) / (Nanoseconds)progress->done;
        redraw(progress, each * (Nanoseconds)(progress->total - progress->done));
    } else if (!progress->is_silent) {
        AUTO_BUFFER Buffer line = {0};
        append_printable(&line, mutant->name);
        if (escapes > 0)
            buffer_printf(&line, ", with %zu new escape%s", escapes, plural(escapes));
        fprintf(stderr, "unscathed: [%zu/%zu] %-9s  %s\n", progress->done, progress->total,
                mutant_verdict_names[mutant->verdict], buffer_text(&line));
    }
}

typedef struct {
    Schedule *schedule;
    Pool *pool;
    const SurveySettings *settings;
    Progress progress;
} Scheduler;

/* It is left without a result, and so runs again when the others are done. */
static bool is_spoiled(const Scheduler *scheduler, Trial *trial, const SurveyResult *result)
{
    if (!trial->ran_beside_another || !met_another_run(&trial->run, result))
        return false;
    trial_discard(trial, scheduler->settings->run->store);
    return true;
}

static bool prepare_control(Trial *trial, void *context)
{
    const Scheduler *const scheduler = context;
    const Control *const control = scheduler->schedule->controls[trial->number];
    if (control->has_result)
        return false;
    trial->mutation = control->first;
    trial->touched = &control->touched;
    trial->timeout = scheduler->settings->run->timeout;
    list_add_all(&trial->capture.wanted, &control->capture.wanted);
    return true;
}

static int refuse_control(const Trial *trial, const char *fault, const char *advice, Error *error)
{
    AUTO_BUFFER Buffer command = {0};
    append_shell_words(&command, &trial->run.head.argv);
    trial_show_output(trial);
    return FAIL(error, STAGE_SET_UP, "the control run, with no mutation, %s: %.1000s; %s", fault,
                buffer_text(&command), advice);
}

static int check_control(const Scheduler *scheduler, const Control *control, const Trial *trial,
                         Error *error)
{
    if (trial_has_passed(trial))
        return 0;
    if (trial->run.head.timed_out)
        return refuse_control(trial, "timed out", "raise --timeout", error);
    if (trial_build_has_failed(trial))
        return refuse_control(trial, "failed in its build", "make that pass first", error);
    if (!scheduler->settings->allows_red_control)
        return refuse_control(trial, "failed", "make it pass, or use --red-control", error);
    for (size_t i = 0; i < scheduler->schedule->mutant_count; i++) {
        const Mutant *const mutant = &scheduler->schedule->mutants[i];
        if (mutant->control == control && !mutant->mutation->expect_red)
            return FAIL(error, STAGE_USAGE,
                        "the control run is red, so only \"expectRed\" can decide, and '%s' in %s "
                        "has none",
                        mutant->mutation->name, mutant->mutation->registry);
    }
    return 0;
}

static int conclude_control(Trial *trial, void *context, Error *error)
{
    const Scheduler *const scheduler = context;
    Control *const control = scheduler->schedule->controls[trial->number];
    record_free(&control_schema, &control->result);
    describe_control(&trial->run.head, &control->result);
    control_identities_free(&control->identities);
    control_identities_compare(&control->identities, &trial->run, true, &control->result);
    if (run_check(&trial->run, error) < 0)
        return -1;
    if (is_spoiled(scheduler, trial, &control->result))
        return 0;
    trial_store_output(trial, scheduler->settings->run->store);
    if (check_control(scheduler, control, trial, error) < 0)
        return -1;
    control->has_result = true;
    control->is_red = !trial_has_passed(trial);
    control->duration = trial->run.head.seconds * 1000;
    capture_free(&control->capture);
    capture_drop_output(&trial->capture);
    control->capture = trial->capture;
    trial->capture = (Capture){0};
    return 0;
}

/* The control may have had the machine to itself, where the mutants share it. */
static Nanoseconds timeout_after(const Scheduler *scheduler, const Control *control)
{
    cpu_set_t usable;
    const size_t processors =
        sched_getaffinity(0, sizeof usable, &usable) == 0 ? (size_t)CPU_COUNT(&usable) : 1;
    const size_t crowding = (scheduler->settings->jobs + processors - 1) / processors;
    return (TIMEOUT_MARGIN + TIMEOUT_FACTOR * control->duration) * (Nanoseconds)crowding;
}

static bool prepare_mutant(Trial *trial, void *context)
{
    const Scheduler *const scheduler = context;
    const Mutant *const mutant = &scheduler->schedule->mutants[trial->number];
    if (mutant->has_result)
        return false;
    const Nanoseconds given = scheduler->settings->run->timeout;
    trial->mutation = mutant->mutation;
    trial->timeout = given ? given : timeout_after(scheduler, mutant->control);
    if (mutant->mutation->expect_red)
        list_add(&trial->capture.wanted, mutant->mutation->expect_red);
    return true;
}

static MutantVerdict verdict_of(const Mutant *mutant, const Trial *trial)
{
    const char *const expected = mutant->mutation->expect_red;
    if (trial->run.head.timed_out)
        return MUTANT_TIMEOUT;
    if (trial_build_has_failed(trial))
        return MUTANT_UNVIABLE;
    if (trial_has_passed(trial))
        return MUTANT_SURVIVED;
    if (!expected || capture_has_new_line(&trial->capture, expected, &mutant->control->capture))
        return MUTANT_KILLED;
    return mutant->control->is_red ? MUTANT_SURVIVED : MUTANT_WRONG_RED;
}

static int conclude_mutant(Trial *trial, void *context, Error *error)
{
    Scheduler *const scheduler = context;
    Mutant *const mutant = &scheduler->schedule->mutants[trial->number];
    record_free(&mutant_schema, &mutant->result);
    describe_mutant(mutant, verdict_of(mutant, trial), &trial->run.head, &mutant->result);
    control_identities_compare(&mutant->control->identities, &trial->run, false, &mutant->result);
    if (run_check(&trial->run, error) < 0)
        return -1;
    if (is_spoiled(scheduler, trial, &mutant->result))
        return 0;
    trial_store_output(trial, scheduler->settings->run->store);
    mutant->has_result = true;

    const Survey place = {.identity = IDENTITY_CURRENT,
                          .root = (char *)trial->run.head.root,
                          .home = (char *)trial->run.head.home};
    AUTO_RUN Run escapes;
    survey_open_run(&place, &mutant->result, &escapes);
    run_settle_verdict(&escapes);
    progress_add(&scheduler->progress, &mutant->result, (size_t)escapes.head.escape_count);
    return 0;
}

static Nanoseconds expected_duration(const Schedule *schedule, size_t jobs)
{
    Nanoseconds sum = 0;
    for (size_t i = 0; i < schedule->mutant_count; i++)
        sum += schedule->mutants[i].control->duration;
    return sum / (Nanoseconds)jobs;
}

/* The second round runs, one at a time, what a neighbour spoiled in the first. */
static int run_rounds(const Scheduler *scheduler, const Batch *batch, Error *error)
{
    if (pool_run(scheduler->pool, batch, scheduler->settings->jobs, error) < 0)
        return -1;
    return pool_run(scheduler->pool, batch, 1, error);
}

/* Fills in the schedule's results. Those so far stay if it fails or the pool is interrupted. */
static int run_schedule(Schedule *schedule, Pool *pool, const SurveySettings *settings,
                        Error *error)
{
    const bool is_quiet = settings->run->verbosity == VERBOSITY_QUIET;
    Scheduler scheduler = {schedule, pool, settings,
                           progress_make(schedule->mutant_count, is_quiet)};
    const Batch controls = {schedule->control_count, prepare_control, conclude_control, &scheduler};
    const Batch mutants = {schedule->mutant_count, prepare_mutant, conclude_mutant, &scheduler};
    if (!is_quiet)
        fprintf(stderr, "unscathed: %zu control run%s, then %zu mutant%s\n", controls.count,
                plural(controls.count), mutants.count, plural(mutants.count));
    int status = run_rounds(&scheduler, &controls, error);
    if (status == 0) {
        progress_begin(&scheduler.progress, expected_duration(schedule, settings->jobs));
        status = run_rounds(&scheduler, &mutants, error);
    }
    if (scheduler.progress.is_redrawn)
        fputs(CLEAR_LINE, stderr);
    return status;
}

static int load_registries(Catalog *catalog, const StringList *registries, Error *error)
{
    for (size_t i = 0; i < registries->count; i++)
        catalog_load(catalog, registries->items[i]);
    const size_t count = catalog->faults.count;
    for (size_t i = 0; i < count; i++) {
        AUTO_BUFFER Buffer line = {0};
        append_printable(&line, catalog->faults.items[i]);
        fprintf(stderr, "unscathed: %s\n", buffer_text(&line));
    }
    if (count > 0)
        return FAIL(error, STAGE_USAGE, "%zu fault%s in the registr%s, so nothing was run", count,
                    plural(count), registries->count == 1 ? "y" : "ies");
    return 0;
}

/* Better now than after hours. */
static int check_destination(RunSettings settings, Error *error)
{
    Destination destination;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    settings.verbosity = VERBOSITY_QUIET;
    const int result = destination_open(&settings, now, &destination, error);
    destination_close(&destination);
    return result;
}

static void show(const RunSettings *settings, const Survey *survey)
{
    const ReportOptions options = {
        .shows_all = settings->verbosity == VERBOSITY_VERBOSE,
        .has_color = settings->has_color,
        .ends_a_run = true,
        .store = settings->is_store_named ? settings->store : NULL,
    };
    if (settings->verbosity != VERBOSITY_QUIET)
        write_text_survey(survey, &options, stderr);
}

/* It enters the store after its mutants, so that it is the newest run. */
static int publish(const RunSettings *settings, Survey *survey, Error *error)
{
    Destination destination;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int result = destination_open(settings, now, &destination, error);
    if (result == 0) {
        survey->id = copy_optional(destination.id);
        const int fd = survey_write_file(survey, error);
        result = fd < 0 ? -1 : destination_deliver(&destination, fd, error);
    }
    if (destination.inventory >= 0)
        show(settings, survey);
    destination_close(&destination);
    return result;
}

static int exit_status(const Survey *survey)
{
    const SurveyTotals totals = survey_totals(survey);
    if (totals.dangerous > 0)
        return EXIT_ESCAPED;
    if (totals.gaps > 0)
        return EXIT_INCOMPLETE;
    return totals.verdicts[MUTANT_KILLED] < survey->mutants.count ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int carry_out(const SurveySettings *settings, Schedule *schedule, Error *error)
{
    const time_t started = time(NULL);
    Pool pool;
    if (check_destination(*settings->run, error) < 0 || pool_open(settings->run, &pool, error) < 0)
        return -1;
    /* Once, and not by each arm, which would soon take the first mutants' runs away. */
    prune_store_in_passing(settings->run->store);
    int status = run_schedule(schedule, &pool, settings, error);
    AUTO_SURVEY Survey survey;
    describe_survey(schedule, &settings->selection, settings->run, started, &survey);
    Error unpublished;
    if ((status == 0 || survey.mutants.count > 0) &&
        publish(settings->run, &survey, status == 0 ? error : &unpublished) < 0)
        status = -1;
    if (status == 0)
        status = pool.interruption ? EXIT_SIGNAL_BASE + pool.interruption : exit_status(&survey);
    pool_close(&pool);
    return status;
}

int survey_run(const SurveySettings *settings, Error *error)
{
    Catalog catalog = {.sources.root = settings->run->root, .command = &settings->run->command};
    Schedule schedule = {0};
    int status = load_registries(&catalog, settings->registries, error);
    if (status == 0)
        status = schedule_make(&schedule, &catalog, &settings->selection, error);
    if (status == 0)
        status = carry_out(settings, &schedule, error);
    schedule_free(&schedule);
    catalog_free(&catalog);
    return status;
}
