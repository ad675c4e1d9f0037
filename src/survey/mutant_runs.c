#include "survey/mutant_runs.h"

#include "analysis/escapes.h"
#include "base/text.h"
#include "report/rerun.h"
#include "survey/early_stop.h"
#include "survey/results.h"
#include "survey/verdict.h"

enum {
    MOST_SELECTED = 500, /* tests on one command line */
    FEW_TESTS = 3,       /* so many are run one by one, whatever that costs */
    MOST_FURTHER_RUNS = 20,
    MOST_TIMEOUTS = 2,
    MOST_RED_SELECTIONS = 3, /* with no green one, the runner's selection does not work here */
};

static void finish(Jobs *jobs, Mutant *mutant)
{
    const RunSettings *const settings = jobs->settings->run;
    const Survey place = {.identity = IDENTITY_CURRENT,
                          .root = (char *)settings->root,
                          .home = (char *)settings->home};
    AUTO_RUN Run escapes;
    survey_open_run(&place, &mutant->result, &escapes);
    run_settle_verdict(&escapes);
    mutant->has_result = true;
    progress_add(&jobs->progress, &mutant->result, (size_t)escapes.head.escape_count);
}

static void close_job(Jobs *jobs, OpenMutant *open)
{
    if (--open->open_jobs == 0)
        finish(jobs, open->mutant);
}

/* Returns NULL if the runner cannot be told to run just these. */
static Job *add_selection(Jobs *jobs, OpenMutant *open, JobKind kind, const CommandTree *commands,
                          const TestSet *tests)
{
    if (jobs->green_selections == 0 && jobs->red_selections >= MOST_RED_SELECTIONS)
        return NULL;
    AUTO_FREE const TestName **names = allocate_zeroed(tests->count, sizeof(TestName *));
    for (size_t i = 0; i < tests->count; i++) {
        names[i] = &tests->items[i]->name;
        if (!names[i]->name || i == MOST_SELECTED)
            return NULL;
    }
    const RerunRequest request = {commands, jobs->settings->run->root, tests->items[0]->command,
                                  names, tests->count};
    StringList words = {0};
    if (!rerun_words(&request, &words))
        return NULL;
    Job *const job = jobs_add(jobs, kind, open->mutant->control, open, open->further_runs > 0);
    job->command = words;
    job->selects_tests = true;
    job->is_last_resort = open->has_run_whole_command;
    for (size_t i = 0; kind == JOB_MUTANT && i < tests->count; i++)
        APPEND(job->tests.items, job->tests.count, tests->items[i]);
    return job;
}

static void add_whole_command(Jobs *jobs, OpenMutant *open, bool is_urgent)
{
    if (open->runs_whole_command)
        return;
    open->runs_whole_command = true;
    Job *const job = jobs_add(jobs, JOB_MUTANT, open->mutant->control, open, is_urgent);
    for (size_t i = 0; open->forcing && i < open->forcing->tests.count; i++)
        APPEND(job->tests.items, job->tests.count, open->forcing->tests.items[i]);
}

static void add_first_jobs(Jobs *jobs, OpenMutant *open)
{
    const TestSet *const tests = open->forcing ? &open->forcing->tests : NULL;
    const CommandTree *const commands = tests ? &jobs->guards->commands : NULL;
    if (tests && add_selection(jobs, open, JOB_MUTANT, commands, tests))
        return;
    bool is_one_by_one =
        tests &&
        (tests->count <= FEW_TESTS ||
         (jobs->single_test_duration > 0 && (Nanoseconds)tests->count * jobs->single_test_duration <
                                                open->mutant->control->duration));
    for (size_t i = 0; is_one_by_one && i < tests->count; i++)
        is_one_by_one = tests->items[i]->name.name != NULL;
    for (size_t i = 0; is_one_by_one && i < tests->count; i++)
        is_one_by_one =
            add_selection(jobs, open, JOB_MUTANT, commands, &(TestSet){&tests->items[i], 1});
    if (!is_one_by_one)
        add_whole_command(jobs, open, false);
}

void mutant_begin(Jobs *jobs, Mutant *mutant, const Forcing *forcing)
{
    SurveyResult *const result = &mutant->result;
    describe_mutant(mutant, result);
    for (size_t i = 0; forcing && i < forcing->tests.count; i++)
        if (forcing->tests.items[i]->name.name)
            list_add(&result->tests, forcing->tests.items[i]->name.name);
    list_sort(&result->tests);
    result->basis = reuse_basis(&jobs->reuse, mutant, &result->tests);
    if (reuse_kill(&jobs->reuse, result)) {
        finish(jobs, mutant);
        return;
    }
    OpenMutant *const open = NEW(OpenMutant);
    *open = (OpenMutant){.mutant = mutant, .forcing = forcing};
    APPEND(jobs->open_mutants.items, jobs->open_mutants.count, open);
    add_first_jobs(jobs, open);
}

static SelectionControl *find_selection_control(const Jobs *jobs, const Job *job, Buffer *key)
{
    append_shell_words(key, &job->control->first->build);
    buffer_append_byte(key, '\n');
    append_shell_words(key, &job->command);
    return map_get(&jobs->selection_controls, text_key(buffer_text(key)));
}

/* The job runs again once it is known what its tests do with no mutation. */
static void await_selection_control(Jobs *jobs, Job *job)
{
    AUTO_BUFFER Buffer key = {0};
    SelectionControl *selection = find_selection_control(jobs, job, &key);
    if (!selection) {
        map_put(&jobs->selection_controls, text_key(key.data), selection = NEW(SelectionControl));
        TAILQ_INIT(&selection->waiting);
        list_add_all(&jobs_add(jobs, JOB_SELECTION_CONTROL, job->control, NULL, true)->command,
                     &job->command);
    }
    TAILQ_INSERT_TAIL(&selection->waiting, job, links);
}

int selection_control_conclude(Jobs *jobs, Trial *trial, Error *error)
{
    AUTO_BUFFER Buffer key = {0};
    SelectionControl *const selection = find_selection_control(jobs, trial->job, &key);
    Control *const control = &selection->control;
    record_free(&control_schema, &control->result);
    describe_control(&trial->run.head, &control->result);
    control_learn(control, &trial->run);
    if (run_check(&trial->run, error) < 0)
        return -1;
    if (jobs_repeat_if_spoiled(jobs, trial, &control->result))
        return 0;
    trial_discard(trial, jobs->settings->run->store);
    control->has_result = true;
    control->is_red = !trial_has_passed(trial);
    ++*(control->is_red ? &jobs->red_selections : &jobs->green_selections);
    TAILQ_CONCAT(&selection->waiting, &jobs->queue, links);
    TAILQ_CONCAT(&jobs->queue, &selection->waiting, links);
    return 0;
}

/* One run of a mutant, as far as it is new. */
typedef struct {
    Jobs *jobs;
    Job *job;
    Trial *trial;
    SurveyResult found;
    Trips trips;
    TestSet reached; /* those that tripped the forced guard */
} MutantRun;

static bool has_escape_by(const SurveyResult *result, const char *test)
{
    for (size_t i = 0; i < result->escapes.count; i++)
        if (same_optional(result->escapes.items[i].test.name, test))
            return true;
    return false;
}

static size_t last_guard(const Forcing *forcing)
{
    return forcing->guards[forcing->length - 1];
}

/* Whether the run was to show that it came to its forced guard, and did not. */
static bool missed_guard(const MutantRun *run)
{
    const Forcing *const forcing = run->job->open->forcing;
    return forcing && run->job->kind == JOB_MUTANT &&
           guard_tells(run->jobs->guards, last_guard(forcing)) && run->reached.count == 0;
}

static void add_verdict(MutantRun *run, const Control *selection)
{
    Mutant *const mutant = run->job->open->mutant;
    const bool has_passed = trial_has_passed(run->trial);
    char *reason = NULL;
    Mutant judged = *mutant;
    Control control = *mutant->control;
    control.is_red = selection ? selection->is_red : control.is_red;
    judged.control = &control;
    MutantVerdict verdict = verdict_of(&judged, run->trial, &reason);
    if (missed_guard(run) && verdict != MUTANT_TIMEOUT && verdict != MUTANT_OUT_OF_MEMORY) {
        const bool has_built = run->trips.count > 0;
        verdict = has_passed  ? MUTANT_NOT_COVERED
                  : has_built ? MUTANT_INCONCLUSIVE
                              : MUTANT_UNVIABLE;
        replace_text(&reason, copy_text(has_passed || has_built
                                            ? "no test came to the guard this time"
                                            : "it did not build, or failed before any guard"));
    }
    result_add_verdict(&mutant->result, verdict, reason);
}

static bool may_run_again(OpenMutant *open)
{
    return open->further_runs++ < MOST_FURTHER_RUNS;
}

/* A crash, a hang or a first failure can end the run before some of the guard's tests. */
static void run_unreached_tests(MutantRun *run)
{
    OpenMutant *const open = run->job->open;
    TestSet left = {0};
    bool has_reached_one = false;
    for (size_t i = 0; i < run->job->tests.count; i++) {
        const KnownTest *const test = run->job->tests.items[i];
        if (test->name.name && !test_set_has(&run->reached, test))
            APPEND(left.items, left.count, test);
        else
            has_reached_one |= test->name.name != NULL;
    }
    const CommandTree *const commands = &run->jobs->guards->commands;
    size_t done = has_reached_one ? 0 : left.count;
    if (done < left.count && open->timeouts < MOST_TIMEOUTS && may_run_again(open) &&
        add_selection(run->jobs, open, JOB_MUTANT, commands, &left))
        done = left.count;
    while (done < left.count && open->timeouts + (open->timeouts > 0 ? done : 0) < MOST_TIMEOUTS &&
           may_run_again(open) &&
           add_selection(run->jobs, open, JOB_MUTANT, commands, &(TestSet){&left.items[done], 1}))
        done++;
    AUTO_FREE char *detail =
        done < left.count
            ? format_text("%zu test%s that trip%s the guard never came to it, such as %s",
                          left.count - done, plural(left.count - done),
                          left.count - done == 1 ? "s" : "", left.items[done]->name.name)
            : NULL;
    if (detail && open->timeouts > 0)
        replace_text(&open->mutant->result.reason, take_text(&detail));
    else if (detail)
        result_add_gap(&open->mutant->result, GAP_STOPPED_EARLY, detail);
    free(left.items);
}

/* Returns whether the rest of the suite is to be run. */
static bool run_past_first_failure(MutantRun *run)
{
    Job *const job = run->job;
    AUTO_LIST StringList rest = {0};
    AUTO_FREE char *reason =
        find_early_stop(job->control, job_command(job), &run->trial->run, &rest);
    if (job->command.count == 0 &&
        (reason ? rest.count > 0
                : continue_make(job->control, job_command(job), &run->trial->run, &rest))) {
        list_add_all(&jobs_add(run->jobs, JOB_REST, job->control, job->open, true)->command, &rest);
        return true;
    }
    if (reason)
        result_add_gap(&job->open->mutant->result, GAP_STOPPED_EARLY, reason);
    return false;
}

/* Each round shows the tests that were masked by those of the round before. */
static void spare_what_was_changed(MutantRun *run)
{
    OpenMutant *const open = run->job->open;
    bool has_new_target = false;
    for (size_t i = 0; i < run->found.escapes.count; i++) {
        const EffectRecord *const escape = &run->found.escapes.items[i];
        if (escape->test.name && escape->outcome == OUTCOME_SHADOWED && !escape->is_made_by_run &&
            !escape->name_pattern)
            has_new_target |= tally_add(&open->spared, text_key(escape->target));
    }
    if (!has_new_target || (run->job->selects_tests && run->job->tests.count == 1) ||
        !may_run_again(open))
        return;
    Job *const job = jobs_add(run->jobs, JOB_SPARING, run->job->control, open, true);
    list_add_all(&job->command, &run->job->command);
    job->selects_tests = run->job->selects_tests;
}

/* A test that is known to be dangerous was refused here, and what it did then means nothing. */
static void keep_unmasked_tests(MutantRun *run)
{
    OpenMutant *const open = run->job->open;
    SurveyResult *const found = &run->found;
    Map tests = {0};
    CommandTree commands = {0};
    command_tree_load(&commands, &run->trial->run);
    size_t kept = 0;
    for (size_t i = 0; i < found->escapes.count; i++) {
        EffectRecord *const escape = &found->escapes.items[i];
        if (!escape->test.name || has_escape_by(&open->mutant->result, escape->test.name)) {
            record_free(&effect_schema, escape);
            continue;
        }
        const size_t count = map_count(&tests);
        const KnownTest *test = know_test(&tests, &escape->test, escape->command);
        if (map_count(&tests) > count && may_run_again(open))
            add_selection(run->jobs, open, JOB_UNMASKED, &commands, &(TestSet){&test, 1});
        found->escapes.items[kept++] = *escape;
    }
    found->escapes.count = kept;
    command_tree_free(&commands);
    known_tests_free(&tests);
}

static void follow_guards(MutantRun *run)
{
    OpenMutant *const open = run->job->open;
    TestSet harmless = {0};
    for (size_t i = 0; i < run->reached.count; i++)
        if (!has_escape_by(&run->found, run->reached.items[i]->name.name))
            APPEND(harmless.items, harmless.count, run->reached.items[i]);
    GuardSurvey *const guards = run->jobs->guards;
    /* Only a run shows where it leads, so such a kill is not to be reused. */
    if (guard_survey_follow(guards, open->forcing, &run->trips, &harmless, &run->jobs->chains))
        replace_text(&open->mutant->result.basis, NULL);
    free(harmless.items);
}

/* A test can pass by itself without coming to the guard, as when it needs another before it. */
static bool has_unreached_test(const MutantRun *run)
{
    for (size_t i = 0; i < run->job->tests.count; i++)
        if (!test_set_has(&run->reached, run->job->tests.items[i]))
            return true;
    return false;
}

static void fall_back_to_whole_command(MutantRun *run)
{
    OpenMutant *const open = run->job->open;
    AUTO_FREE char *detail =
        format_text("%s trips the guard, but came to it neither in the whole command nor by itself",
                    run->job->tests.items[0]->name.name);
    if (run->job->is_last_resort && open->timeouts == 0 && missed_guard(run))
        result_add_gap(&open->mutant->result, GAP_STOPPED_EARLY, detail);
    add_whole_command(run->jobs, open, true);
}

static void take_in(MutantRun *run, const Control *selection)
{
    Job *const job = run->job;
    OpenMutant *const open = job->open;
    const RunHead *const head = &run->trial->run.head;
    const bool is_red = !trial_has_passed(run->trial);
    const bool was_stopped = head->timed_out || trial_ran_out_of_memory(run->trial);
    if (job->kind == JOB_SPARING)
        keep_unmasked_tests(run);
    if (job->kind == JOB_SPARING && run->found.escapes.count + run->found.gaps.count == 0) {
        trial_discard(run->trial, run->jobs->settings->run->store);
        return;
    }
    result_add_run(&open->mutant->result, head, &run->found);
    trial_store_output(run->trial, run->jobs->settings->run->store);
    open->timeouts += was_stopped;
    open->has_run_whole_command |= job->kind == JOB_MUTANT && !job->selects_tests;
    if (job->selects_tests && job->tests.count == 1 && !was_stopped)
        run->jobs->single_test_duration = head->seconds * 1000;
    if (job->kind == JOB_MUTANT)
        add_verdict(run, selection);
    const bool knows_tests = job->kind == JOB_MUTANT && open->forcing && run->reached.count > 0 &&
                             !test_set_has(&job->tests, know_test(&run->jobs->guards->tests,
                                                                  &(TestName){0}, NO_COMMAND));
    if (job->kind == JOB_MUTANT && open->forcing)
        follow_guards(run);
    /* If they pass with no mutation, it is the mutant that fails them before the guard. */
    const bool is_selection_unfit =
        is_red ? missed_guard(run) && selection && selection->is_red : has_unreached_test(run);
    if (job->selects_tests && is_selection_unfit)
        fall_back_to_whole_command(run);
    if (knows_tests && is_red)
        run_unreached_tests(run);
    if (job->kind == JOB_REST &&
        (was_stopped || find_unopened(open->mutant->mutation, &run->trial->run)))
        result_add_gap(
            &open->mutant->result, GAP_STOPPED_EARLY,
            was_stopped ? "the run of the tests behind the first failure ran out of time or memory"
                        : "the run of the tests behind the first failure did not start");
    const bool may_have_stopped = is_red && !was_stopped && !knows_tests && !job->selects_tests &&
                                  job->kind != JOB_SPARING && !missed_guard(run) &&
                                  !trial_build_has_failed(run->trial);
    if (!(may_have_stopped && run_past_first_failure(run)) && job->kind != JOB_UNMASKED)
        spare_what_was_changed(run);
}

/* Returns whether the run counts. If not, the job is taken care of. */
static bool is_selection_sound(MutantRun *run, const Control *selection)
{
    Job *const job = run->job;
    Jobs *const jobs = run->jobs;
    const bool is_first = job->kind == JOB_MUTANT && job->open->further_runs == 0;
    const bool is_broken = selection && selection->is_red && !job->control->is_red;
    if (is_first && (missed_guard(run) || is_broken)) {
        add_whole_command(jobs, job->open, true);
        close_job(jobs, job->open);
        return false;
    }
    /* That some selection has passed shows that a red one is not merely a wrong command line. */
    const bool doubts_red =
        job->kind == JOB_MUTANT && !trial_has_passed(run->trial) &&
        !run->trial->run.head.timed_out &&
        (jobs->green_selections == 0 || jobs->red_selections > 0 || missed_guard(run));
    if (selection || (run->found.escapes.count == 0 && !doubts_red))
        return true;
    await_selection_control(jobs, job);
    return false;
}

static void read_trips(MutantRun *run)
{
    const Forcing *const forcing = run->job->open->forcing;
    GuardSurvey *const guards = run->jobs->guards;
    if (!forcing)
        return;
    trips_read(&run->trial->run, guards->guards.count, &guards->tests, &run->trips);
    for (size_t i = 0; i < run->trips.count; i++)
        if (run->trips.items[i].guard == last_guard(forcing))
            APPEND(run->reached.items, run->reached.count, run->trips.items[i].test);
}

int mutant_conclude(Jobs *jobs, Trial *trial, Error *error)
{
    Job *const job = trial->job;
    MutantRun run = {jobs, job, .trial = trial};
    AUTO_BUFFER Buffer key = {0};
    const SelectionControl *const found =
        job->selects_tests ? find_selection_control(jobs, job, &key) : NULL;
    const Control *const selection = found && found->control.has_result ? &found->control : NULL;
    controls_compare(job->control, selection, &trial->run, &run.found);
    read_trips(&run);
    const int result = run_check(&trial->run, error);
    if (result == 0 && !jobs_repeat_if_spoiled(jobs, trial, &run.found)) {
        if (!job->selects_tests || is_selection_sound(&run, selection)) {
            take_in(&run, selection);
            close_job(jobs, job->open);
        } else {
            trial_discard(trial, jobs->settings->run->store);
        }
    }
    record_free(&mutant_schema, &run.found);
    trips_free(&run.trips);
    free(run.reached.items);
    return result;
}
