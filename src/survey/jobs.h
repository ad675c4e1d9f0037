/* The runs that a survey still has to make, and what they share. */
#pragma once

#include "survey/guard_survey.h"
#include "survey/progress.h"
#include "survey/reuse.h"
#include "survey/settings.h"

#include <sys/queue.h>

typedef enum {
    JOB_CONTROL,
    JOB_INSTRUMENTED,
    JOB_SELECTION_CONTROL, /* some tests with no mutation, which may act otherwise by themselves */
    JOB_MUTANT,
    JOB_REST, /* the whole command again, told not to stop at a failure. Only its escapes count */
    JOB_SPARING,  /* a mutant again, with what its dangerous tests changed kept intact */
    JOB_UNMASKED, /* a test that such a run found, by itself. Likewise */
} JobKind;

/* A mutant whose runs are not all over. */
typedef struct {
    Mutant *mutant;
    const Forcing *forcing; /* or NULL */
    size_t open_jobs;
    size_t further_runs;
    size_t timeouts;
    bool runs_whole_command;
    bool has_run_whole_command;
    Tally spared; /* the targets of its escapes */
} OpenMutant;

typedef struct Job {
    TAILQ_ENTRY(Job) links;
    JobKind kind;
    Control *control;
    OpenMutant *open;    /* from JOB_MUTANT on */
    StringList command;  /* empty for the control's */
    bool selects_tests;  /* and so needs a control of its own for what is new */
    bool is_last_resort; /* the whole command did not come to those tests */
    TestSet tests;       /* those that trip the forced guard */
} Job;

typedef TAILQ_HEAD(JobQueue, Job) JobQueue;

typedef struct {
    Control control;
    JobQueue waiting;
} SelectionControl;

typedef struct {
    const SurveySettings *settings;
    Schedule *schedule;
    GuardSurvey *guards; /* or NULL */
    Progress progress;
    Reuse reuse;

    JobQueue queue;
    JobQueue alone; /* those that a neighbour spoiled */
    bool is_one_alone;
    ARRAY_OF(Job *) jobs; /* all that there have been, like the open mutants */
    ARRAY_OF(OpenMutant *) open_mutants;
    Map selection_controls; /* by command */
    size_t instrumented_runs;
    size_t green_selections;
    size_t red_selections;
    Nanoseconds single_test_duration; /* the latest */
    Forcings chains;                  /* for the next round */
} Jobs;

/* A mutant's further runs go first, so that it is soon done. */
Job *jobs_add(Jobs *jobs, JobKind kind, Control *control, OpenMutant *open, bool is_urgent);

/* Returns NULL if none can start beside so many that are running. */
Job *jobs_take(Jobs *jobs, size_t running);

/* Puts back a job that ran beside another and met its port, and returns whether it did. */
bool jobs_repeat_if_spoiled(Jobs *jobs, Trial *trial, const SurveyResult *result);

static inline const StringList *job_command(const Job *job)
{
    return job->command.count > 0 ? &job->command : &job->control->first->command;
}

void jobs_free(Jobs *jobs);
