#include "survey/jobs.h"

Job *jobs_add(Jobs *jobs, JobKind kind, Control *control, OpenMutant *open, bool is_urgent)
{
    Job *const job = NEW(Job);
    *job = (Job){.kind = kind, .control = control, .open = open};
    APPEND(jobs->jobs.items, jobs->jobs.count, job);
    if (open)
        open->open_jobs++;
    if (is_urgent)
        TAILQ_INSERT_HEAD(&jobs->queue, job, links);
    else
        TAILQ_INSERT_TAIL(&jobs->queue, job, links);
    return job;
}

Job *jobs_take(Jobs *jobs, size_t running)
{
    if (running == 0)
        jobs->is_one_alone = TAILQ_EMPTY(&jobs->queue);
    JobQueue *const queue = jobs->is_one_alone ? &jobs->alone : &jobs->queue;
    Job *const job = jobs->is_one_alone && running > 0 ? NULL : TAILQ_FIRST(queue);
    if (job)
        TAILQ_REMOVE(queue, job, links);
    return job;
}

bool jobs_repeat_if_spoiled(Jobs *jobs, Trial *trial, const SurveyResult *result)
{
    if (!trial->ran_beside_another || !met_another_run(&trial->run, result))
        return false;
    Job *const job = trial->job;
    trial_discard(trial, jobs->settings->run->store);
    TAILQ_INSERT_TAIL(&jobs->alone, job, links);
    return true;
}

static void free_selection_control(void *item)
{
    control_free(&((SelectionControl *)item)->control);
    free(item);
}

void jobs_free(Jobs *jobs)
{
    for (size_t i = 0; i < jobs->jobs.count; i++) {
        list_free(&jobs->jobs.items[i]->command);
        free(jobs->jobs.items[i]->tests.items);
        free(jobs->jobs.items[i]);
    }
    for (size_t i = 0; i < jobs->open_mutants.count; i++) {
        tally_free(&jobs->open_mutants.items[i]->spared);
        free(jobs->open_mutants.items[i]);
    }
    free(jobs->jobs.items);
    free(jobs->open_mutants.items);
    free(jobs->chains.items);
    map_free(&jobs->selection_controls, free_selection_control);
    reuse_free(&jobs->reuse);
}
