/* Runs a schedule: the controls first, then the mutants, each to its verdict. */
#pragma once

#include "survey/pool.h"
#include "survey/schedule.h"

typedef struct {
    size_t jobs;
    bool allows_red_control;
} SchedulerOptions;

/* Fills in the schedule's results. Those so far stay if it fails or the pool is interrupted. */
int scheduler_run(Schedule *schedule, Pool *pool, const SchedulerOptions *rules, Error *error);
