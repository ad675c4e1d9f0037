/* Runs a roster: the controls first, then the mutants, each to its verdict. */
#pragma once

#include "survey/pool.h"
#include "survey/roster.h"

typedef struct {
    size_t jobs;
    bool allows_red_control;
} CampaignRules;

/* Fills in the roster's outcomes. Those so far stay if it fails or the pool is interrupted. */
int campaign_run(Roster *roster, Pool *pool, const CampaignRules *rules, Error *error);
