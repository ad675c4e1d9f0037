/*
 * Which of the escapes of a run in the shadow are only a build's output, and the fewest narrow
 * rules that allow those. It compares with the host, which must be as the run found it.
 */
#pragma once

#include "base/list.h"
#include "inventory/identity.h"
#include "report/checkout.h"
#include "report/landmarks.h"

/* Set `landmarks` and zero the rest. */
typedef struct {
    const Landmarks *landmarks;
    Identities identities;
    Checkout checkout;
    Map outputs;         /* from a path to what is known of it */
    Map allowed;         /* paths that a rule covers, with all below them */
    Map parents;         /* the directories above those, which a rule lets a run make */
    StringList patterns; /* sorted, each once */
} Harvest;

int harvest_gather(Harvest *harvest, const Inventory *inventory, Error *error);

/* Whether the patterns make an effect no escape. */
bool harvest_covers(const Harvest *harvest, const json_t *effect);

void harvest_free(Harvest *harvest);
