/*
 * Which of a run's escapes its baseline has. That is settled when the run is over, because a later
 * call can show that a name is random, and a baseline is made from a finished run too.
 */
#pragma once

#include "store/baseline.h"

typedef struct Suspect Suspect;

/* Set `baseline`, zero the rest, and keep `identities` told of the run. */
typedef struct {
    const Baseline *baseline;
    Identities identities;
    Suspect *suspects;
    size_t count;
    Baseline gone; /* these two once it is settled */
    bool would_tighten;
} Known;

/* `index` is the escape's position among the effects, and must rise. `test` may be NULL. */
void known_add_escape(Known *known, size_t index, const EscapeFacts *facts);

/* Returns whether the baseline has them all. */
bool known_settle(Known *known);
bool known_has(const Known *known, size_t index);

void known_free(Known *known);
