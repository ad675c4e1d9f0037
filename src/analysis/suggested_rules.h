/*
 * Which of the escapes of a run in the shadow are only a build's output, and the fewest narrow
 * rules that allow those. It compares with the host, which must be as the run found it.
 */
#pragma once

#include "analysis/checkout.h"
#include "analysis/identity.h"
#include "analysis/run_directories.h"
#include "base/list.h"

/* Set `directories` and zero the rest. */
typedef struct {
    const RunDirectories *directories;
    Identities identities;
    Checkout checkout;
    Map outputs;         /* from a path to what is known of it */
    Map allowed;         /* paths that a rule covers, with all below them */
    Map parents;         /* the directories above those, which a rule lets a run make */
    StringList patterns; /* sorted, each once */
} SuggestedRules;

void suggested_gather(SuggestedRules *suggested, Run *run);

/* Whether the patterns make an effect no escape. */
bool suggested_covers(const SuggestedRules *suggested, const EffectRecord *effect);

void suggested_free(SuggestedRules *suggested);
