#include "survey/scheduler.h"

#include "base/text.h"
#include "survey/early_stop.h"
#include "survey/memory_limit.h"
#include "survey/mutant_runs.h"
#include "survey/results.h"
#include "survey/verdict.h"

#include <sys/param.h>

#define TIMEOUT_MARGIN (5 * SECOND)

enum {
    TIMEOUT_FACTOR = 3,
    INSTRUMENTED_FACTOR = 10, /* each trip is a stop */
    MOST_INSTRUMENTED_RUNS = 4,
};

/* The control may have had the machine to itself, where the mutants share it. */
static Nanoseconds timeout_of(const Jobs *jobs, const Job *job)
{
    if (jobs->settings->run->timeout || job->kind == JOB_CONTROL)
        return jobs->settings->run->timeout;
    const size_t processors = count_processors();
    const size_t crowding = (jobs->settings->jobs + processors - 1) / processors;
    return (TIMEOUT_MARGIN + TIMEOUT_FACTOR * job->control->duration) *
           (Nanoseconds)(job->kind == JOB_INSTRUMENTED ? INSTRUMENTED_FACTOR : crowding);
}

static uint64_t memory_limit_of(const Jobs *jobs, const Job *job)
{
    if (jobs->settings->memory || job->kind == JOB_CONTROL)
        return jobs->settings->memory;
    return MAX(usable_memory() / 2 / jobs->settings->jobs, 2 * job->control->peak_memory);
}

static void add_files(const Jobs *jobs, const Job *job, Trial *trial)
{
    const Mutation *const mutation = job->open ? job->open->mutant->mutation : NULL;
    if (jobs->guards && (job->open || job->kind == JOB_INSTRUMENTED)) {
        guard_survey_rewrite(jobs->guards, job->open ? job->open->forcing : NULL, trial);
    } else if (mutation) {
        for (size_t i = 0; i < mutation->edit_count; i++)
            trial_add_file(trial, mutation->edits[i].source,
                           mutation_text(mutation, mutation->edits[i].source));
    } else {
        for (MapEntry *entry = map_first(&job->control->touched); entry; entry = map_next(entry))
            trial_add_file(trial, map_value(entry),
                           copy_text(((const SourceFile *)map_value(entry))->text));
    }
}

static bool prepare(Trial *trial, size_t running, void *context)
{
    Job *const job = trial->job = jobs_take(context, running);
    if (!job)
        return false;
    const Mutation *const mutation = job->open ? job->open->mutant->mutation : job->control->first;
    trial->name = format_text("%s'%s'", job->open ? "" : "the control of ", mutation->name);
    trial->build = &mutation->build;
    trial->command = job_command(job);
    trial->timeout = timeout_of(context, job);
    trial->memory_limit = memory_limit_of(context, job);
    trial->lists_project_reads = job->kind == JOB_CONTROL;
    trial->spared = job->kind == JOB_SPARING ? &job->open->spared : NULL;
    add_files(context, job, trial);

    Error ignored;
    if (mutation->progress_pattern)
        trial->output.progress = regex_compile(mutation->progress_pattern, &ignored);
    if (job->kind == JOB_CONTROL)
        list_add_all(&trial->output.wanted, &job->control->output.wanted);
    if (job->kind == JOB_MUTANT && mutation->expect_red)
        list_add(&trial->output.wanted, mutation->expect_red);
    if (job->kind == JOB_MUTANT && mutation->completion_marker)
        list_add(&trial->output.wanted, mutation->completion_marker);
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

static int check_control(const Jobs *jobs, const Control *control, const Trial *trial, Error *error)
{
    const bool is_red = !trial_has_passed(trial);
    if (trial_ran_out_of_memory(trial))
        return refuse_control(trial, "ran out of memory", "raise --memory", error);
    if (trial->run.head.timed_out)
        return refuse_control(trial, "timed out", "raise --timeout", error);
    if (trial_build_has_failed(trial))
        return refuse_control(trial, "failed in its build", "make that pass first", error);
    if (is_red && !jobs->settings->allows_red_control)
        return refuse_control(trial, "failed", "make it pass, or use --red-control", error);
    for (size_t i = 0; !jobs->guards && i < jobs->schedule->mutant_count; i++) {
        const Mutation *const mutation = jobs->schedule->mutants[i]->mutation;
        if (jobs->schedule->mutants[i]->control != control)
            continue;
        if (is_red && !mutation->expect_red)
            return FAIL(error, STAGE_USAGE,
                        "the control run is red, so only \"expectRed\" can decide, and '%s' in %s "
                        "has none",
                        mutation->name, mutation->registry);
        if (!is_red && (int64_t)trial->output.ticks < mutation->fewest_ticks)
            return refuse_control(trial, "has fewer progress marks than \"minTicks\"",
                                  "check \"progressPattern\"", error);
    }
    return 0;
}

static int conclude_control(Jobs *jobs, Trial *trial, Error *error)
{
    Control *const control = ((Job *)trial->job)->control;
    record_free(&control_schema, &control->result);
    describe_control(&trial->run.head, &control->result);
    control_learn(control, &trial->run);
    control->suite_count = count_suites(&trial->run);
    control->own_program_count = count_own_programs(&trial->run);
    if (run_check(&trial->run, error) < 0)
        return -1;
    if (jobs_repeat_if_spoiled(jobs, trial, &control->result))
        return 0;
    trial_store_output(trial, jobs->settings->run->store);
    if (check_control(jobs, control, trial, error) < 0)
        return -1;
    control->has_result = true;
    control->is_red = !trial_has_passed(trial);
    control->duration = trial->run.head.seconds * 1000;
    control->peak_memory = trial->peak_memory;
    output_free(&control->output);
    output_drop_kept(&trial->output);
    control->output = trial->output;
    trial->output = (TrialOutput){0};
    return 0;
}

/* A guard that nothing trips costs no run. Those that it cannot vouch for leave a gap. */
static void settle_untripped(Jobs *jobs, Trial *trial, bool is_sound)
{
    const SourceFile *source = NULL;
    bool is_opened = false;
    for (size_t i = 0; i < jobs->schedule->mutant_count; i++) {
        Mutant *const mutant = jobs->schedule->mutants[i];
        if (guard_survey_force(jobs->guards, mutant->index)->tests.count > 0)
            continue;
        if (source != mutant->mutation->edits[0].source) {
            source = mutant->mutation->edits[0].source;
            is_opened = run_has_opened(&trial->run, source);
        }
        describe_mutant(mutant, &mutant->result);
        mutant->result.exit =
            (Exit){trial->run.head.exit.code, .signal = trial->run.head.exit.signal};
        result_add_verdict(&mutant->result, is_sound ? MUTANT_NOT_COVERED : MUTANT_INCONCLUSIVE,
                           !is_sound   ? copy_text("the instrumented run failed")
                           : is_opened ? copy_text("no test trips it")
                                       : explain_unopened(source));
        mutant->has_result = true;
    }
}

/* After a red control the status tells nothing, but a run that builds and starts trips a guard. */
static bool is_instrumented_run_sound(const Control *control, Trial *trial)
{
    if (trial_has_passed(trial))
        return true;
    if (!control->is_red || trial->run.head.timed_out || trial_ran_out_of_memory(trial))
        return false;
    FOR_EACH (EffectRecord, effect, &trial->run)
        if (after_prefix(effect->target, TRIP_TARGET))
            return true;
    return false;
}

static int conclude_instrumented(Jobs *jobs, Trial *trial, Error *error)
{
    Control *const control = ((Job *)trial->job)->control;
    const RunHead *const head = &trial->run.head;
    const bool is_sound = is_instrumented_run_sound(control, trial);
    trial_store_output(trial, jobs->settings->run->store);
    if (!is_sound && ++jobs->instrumented_runs < MOST_INSTRUMENTED_RUNS &&
        guard_survey_silence_blamed(jobs->guards, trial)) {
        jobs_add(jobs, JOB_INSTRUMENTED, control, NULL, true);
        return 0;
    }
    const bool has_opened = guard_survey_learn(jobs->guards, &trial->run);
    control->duration = MAX(control->duration, head->timed_out ? 0 : head->seconds * 1000);
    AUTO_FREE char *unopened = explain_unopened(control->first->edits[0].source);
    AUTO_FREE char *failure =
        format_text("the suite %s when its guards tell of their trips; see 'unscathed report "
                    "--format output %s', and name fewer files",
                    head->timed_out ? "times out" : "fails", head->id ? head->id : "RUN");
    if (!is_sound || !has_opened)
        result_add_gap(&control->result, GAP_UNTRIED_GUARDS, is_sound ? unopened : failure);
    AUTO_LIST StringList rest = {0};
    AUTO_FREE char *stop =
        is_sound && !trial_has_passed(trial)
            ? find_early_stop(control, job_command(trial->job), &trial->run, &rest)
            : NULL;
    if (stop)
        result_add_gap(&control->result, GAP_STOPPED_EARLY, stop);
    FOR_EACH (GapRecord, gap, &trial->run)
        result_add_gap(&control->result, gap->kind, gap->detail);
    settle_untripped(jobs, trial, is_sound);
    return run_check(&trial->run, error);
}

static int conclude(Trial *trial, void *context, Error *error)
{
    switch (((Job *)trial->job)->kind) {
    case JOB_CONTROL:
        return conclude_control(context, trial, error);
    case JOB_INSTRUMENTED:
        return conclude_instrumented(context, trial, error);
    case JOB_SELECTION_CONTROL:
        return selection_control_conclude(context, trial, error);
    default:
        return mutant_conclude(context, trial, error);
    }
}

/* Returns whether to go on. */
static bool run_jobs(Jobs *jobs, Pool *pool, int *ret_status, Error *error)
{
    *ret_status = pool_run(pool, &(Batch){prepare, conclude, jobs}, jobs->settings->jobs, error);
    return *ret_status == 0 && !pool->interruption;
}

static void begin_mutants(Jobs *jobs)
{
    const Schedule *const schedule = jobs->schedule;
    Nanoseconds sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < schedule->mutant_count; i++) {
        count += !schedule->mutants[i]->has_result;
        sum += schedule->mutants[i]->has_result ? 0 : schedule->mutants[i]->control->duration;
    }
    if (jobs->guards)
        progress_say(&jobs->progress, "tests trip %zu of them", count);
    jobs->progress.total = count;
    progress_begin(&jobs->progress, sum / (Nanoseconds)jobs->settings->jobs);
    for (size_t i = 0; i < schedule->mutant_count; i++) {
        Mutant *const mutant = schedule->mutants[i];
        if (!mutant->has_result)
            mutant_begin(jobs, mutant,
                         jobs->guards ? guard_survey_force(jobs->guards, mutant->index) : NULL);
    }
}

static int compare_chains(const void *left, const void *right)
{
    return strverscmp((*(Forcing *const *)left)->mutation.name,
                      (*(Forcing *const *)right)->mutation.name);
}

static void begin_chains(Jobs *jobs)
{
    Forcings *const chains = &jobs->chains;
    Control *const control = jobs->schedule->controls[0];
    qsort(chains->items, chains->count, sizeof(Forcing *), compare_chains);
    jobs->progress.total += chains->count;
    for (size_t i = 0; i < chains->count; i++) {
        Forcing *const chain = chains->items[i];
        list_add_all(&chain->mutation.command, &control->first->command);
        mutant_begin(
            jobs, schedule_add(jobs->schedule, control, &chain->mutation, chain->guards[0]), chain);
    }
    chains->count = 0;
}

int run_schedule(Schedule *schedule, GuardSurvey *guards, Pool *pool,
                 const SurveySettings *settings, Error *error)
{
    Jobs jobs = {settings, schedule, guards,
                 progress_make(settings->run->verbosity == VERBOSITY_QUIET),
                 .reuse.options = settings->options};
    TAILQ_INIT(&jobs.queue);
    TAILQ_INIT(&jobs.alone);
    if (settings->reuses_kills)
        reuse_load(&jobs.reuse, settings->run);
    const size_t count = schedule->mutant_count;
    if (guards)
        progress_say(&jobs.progress, "%zu guard%s; a control run, and one to see who trips them",
                     count, plural(count));
    else
        progress_say(&jobs.progress, "%zu control run%s, then %zu mutant%s",
                     schedule->control_count, plural(schedule->control_count), count,
                     plural(count));
    for (size_t i = 0; i < schedule->control_count; i++)
        jobs_add(&jobs, JOB_CONTROL, schedule->controls[i], NULL, false);
    int status = 0;
    bool goes_on = count > 0 && run_jobs(&jobs, pool, &status, error);
    if (goes_on && guards) {
        jobs_add(&jobs, JOB_INSTRUMENTED, schedule->controls[0], NULL, false);
        goes_on = run_jobs(&jobs, pool, &status, error);
    }
    if (goes_on)
        begin_mutants(&jobs);
    while (goes_on && run_jobs(&jobs, pool, &status, error) && jobs.chains.count > 0)
        begin_chains(&jobs);
    progress_end(&jobs.progress);
    jobs_free(&jobs);
    return status;
}
