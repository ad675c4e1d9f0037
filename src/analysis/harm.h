/* How bad an effect is, and what it did or tried in words. */
#pragma once

#include "base/buffer.h"
#include "base/tally.h"
#include "model/records.h"

/* Most destructive first. */
typedef enum {
    HARM_DELETES,
    HARM_OVERWRITES,
    HARM_MOVES,
    HARM_SIGNALS,
    HARM_ALTERS_SYSTEM,
    HARM_RUNS,
    HARM_WRITES,
    HARM_ALTERS_METADATA,
    HARM_CREATES,
    HARM_COMMUNICATES,
    HARM_READS,
    HARM_LEAKS,
    HARM_UNKNOWN,
    HARM_COUNT,
} Harm;

Harm harm_of(const EffectRecord *effect);

bool acts_on_directory(const EffectRecord *effect);

/* Whether the call failed only because its target is not on this machine. */
bool has_missed(const EffectRecord *effect);

/* Returns the rule that denies the effect, or NULL. */
static inline const char *denial_of(const EffectRecord *effect)
{
    return effect->is_denied ? effect->rule : NULL;
}

/* The little of an effect that ranking and folding go by. It is kept for every target. */
typedef struct {
    Harm harm : 4;
    Outcome outcome : 4;
    bool has_missed : 1; /* the call found no target, or no directory for it */
    bool is_directory : 1;
    bool is_mkdir : 1;
    bool was_not_empty : 1; /* the call failed for that reason */
} Severity;

Severity severity_of(const EffectRecord *effect);

/* Negative if `left` is the worse. */
int severity_compare(Severity left, Severity right);

/* Those of like effects on one target: a DNS server is one target, whatever it is asked. */
typedef struct {
    StringList first;
    Tally all;
} Details;

/* Adds nothing for NULL. */
void details_add(Details *details, const char *detail);
void details_free(Details *details);

/* What follows the target in a sentence, such as "would have been deleted". */
void describe_effect(Buffer *out, const EffectRecord *effect, const Details *details);

/* The same for several targets that have only their Harm in common with this effect. */
void describe_like_effects(Buffer *out, const EffectRecord *effect);
