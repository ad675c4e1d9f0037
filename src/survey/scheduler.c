#include "survey/scheduler.h"

#include "analysis/escapes.h"
#include "base/text.h"
#include "store/json_read.h"
#include "survey/progress.h"
#include "survey/results.h"

#include <sched.h>

#define TIMEOUT_MARGIN (5 * SECOND)

enum {
    TIMEOUT_FACTOR = 3
};

typedef struct {
    Schedule *schedule;
    Pool *pool;
    const SchedulerOptions *rules;
    Progress progress;
    size_t *queue; /* the indexes of the controls or the mutants in this batch */
} Scheduler;

static const char *store_of(const Scheduler *scheduler)
{
    return scheduler->pool->settings->store;
}

/* It is left without a result, and so runs again when the others are done. */
static bool is_spoiled(const Scheduler *scheduler, Trial *trial, const SurveyResult *result)
{
    if (!trial->ran_beside_another || !met_another_run(&trial->run, result))
        return false;
    trial_discard(trial, store_of(scheduler));
    return true;
}

static void prepare_control(Trial *trial, void *context)
{
    const Scheduler *const scheduler = context;
    const Control *const control = scheduler->schedule->controls[scheduler->queue[trial->number]];
    trial->mutation = control->first;
    trial->touched = &control->touched;
    trial->timeout = scheduler->pool->settings->timeout;
    list_add_all(&trial->capture.wanted, &control->capture.wanted);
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
    if (trial_has_timed_out(trial))
        return refuse_control(trial, "timed out", "raise --timeout", error);
    if (trial_build_has_failed(trial))
        return refuse_control(trial, "failed in its build", "make that pass first", error);
    if (!scheduler->rules->allows_red_control)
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
    Control *const control = scheduler->schedule->controls[scheduler->queue[trial->number]];
    record_free(&control_schema, &control->result);
    describe_control(&trial->run.head, &control->result);
    control_identities_free(&control->control_identities);
    control_identities_learn(&control->control_identities, &trial->run, &control->result);
    if (run_check(&trial->run, error) < 0)
        return -1;
    if (is_spoiled(scheduler, trial, &control->result))
        return 0;
    trial_store_output(trial, store_of(scheduler));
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
    const size_t crowding = (scheduler->rules->jobs + processors - 1) / processors;
    return (TIMEOUT_MARGIN + TIMEOUT_FACTOR * control->duration) * (Nanoseconds)crowding;
}

static void prepare_mutant(Trial *trial, void *context)
{
    const Scheduler *const scheduler = context;
    const Mutant *const mutant = &scheduler->schedule->mutants[scheduler->queue[trial->number]];
    const Nanoseconds given = scheduler->pool->settings->timeout;
    trial->mutation = mutant->mutation;
    trial->timeout = given ? given : timeout_after(scheduler, mutant->control);
    if (mutant->mutation->expect_red)
        list_add(&trial->capture.wanted, mutant->mutation->expect_red);
}

static MutantVerdict verdict_of(const Mutant *mutant, const Trial *trial)
{
    const char *const expected = mutant->mutation->expect_red;
    if (trial_has_timed_out(trial))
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
    Mutant *const mutant = &scheduler->schedule->mutants[scheduler->queue[trial->number]];
    record_free(&mutant_schema, &mutant->result);
    describe_mutant(mutant, verdict_of(mutant, trial), &trial->run.head, &mutant->result);
    control_identities_compare(&mutant->control->control_identities, &trial->run, &mutant->result);
    if (run_check(&trial->run, error) < 0)
        return -1;
    if (is_spoiled(scheduler, trial, &mutant->result))
        return 0;
    trial_store_output(trial, store_of(scheduler));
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

static int run_controls(Scheduler *scheduler, size_t width, Error *error)
{
    Batch batch = {.width = width,
                   .prepare = prepare_control,
                   .conclude = conclude_control,
                   .context = scheduler};
    for (size_t i = 0; i < scheduler->schedule->control_count; i++)
        if (!scheduler->schedule->controls[i]->has_result)
            scheduler->queue[batch.count++] = i;
    return pool_run(scheduler->pool, &batch, error);
}

static int run_mutants(Scheduler *scheduler, size_t width, Error *error)
{
    Batch batch = {.width = width,
                   .prepare = prepare_mutant,
                   .conclude = conclude_mutant,
                   .context = scheduler};
    for (size_t i = 0; i < scheduler->schedule->mutant_count; i++)
        if (!scheduler->schedule->mutants[i].has_result)
            scheduler->queue[batch.count++] = i;
    return pool_run(scheduler->pool, &batch, error);
}

static Nanoseconds expected_duration(const Schedule *schedule, size_t jobs)
{
    Nanoseconds sum = 0;
    for (size_t i = 0; i < schedule->mutant_count; i++)
        sum += schedule->mutants[i].control->duration;
    return sum / (Nanoseconds)jobs;
}

/* The second round of each kind runs, one at a time, what a neighbour spoiled in the first. */
static int run_rounds(Scheduler *scheduler, Error *error)
{
    const size_t jobs = scheduler->rules->jobs;
    progress_announce_controls(&scheduler->progress, scheduler->schedule->control_count);
    if (run_controls(scheduler, jobs, error) < 0 || run_controls(scheduler, 1, error) < 0)
        return -1;
    progress_begin(&scheduler->progress, expected_duration(scheduler->schedule, jobs));
    return run_mutants(scheduler, jobs, error) < 0 ? -1 : run_mutants(scheduler, 1, error);
}

int scheduler_run(Schedule *schedule, Pool *pool, const SchedulerOptions *rules, Error *error)
{
    AUTO_FREE size_t *queue = allocate_zeroed(schedule->mutant_count + 1, sizeof(size_t));
    const bool is_quiet = pool->settings->verbosity == VERBOSITY_QUIET;
    Scheduler scheduler = {
        .schedule = schedule,
        .pool = pool,
        .rules = rules,
        .progress = progress_make(schedule->mutant_count, is_quiet),
        .queue = queue,
    };
    const int status = run_rounds(&scheduler, error);
    progress_end(&scheduler.progress);
    return status;
}
