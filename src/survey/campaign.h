/* Runs a plan: the controls first, then the mutants, each to its verdict. */
#pragma once

#include "survey/plan.h"
#include "survey/pool.h"

typedef struct {
    size_t jobs;
    bool allows_red_control;
} CampaignRules;

/* Fills in the plan's outcomes. Those so far stay there if it fails or the pool is interrupted. */
int campaign_run(Plan *plan, Pool *pool, const CampaignRules *rules, Error *error);
