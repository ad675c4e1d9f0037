/* The names that are the run's to use only because the run made them. A zeroed Ledger is empty. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "effect/effect.h"

typedef struct {
    Map entries;
} Ledger;

/* Starts to follow a name. Effects on other names are not recorded. */
void ledger_follow(Ledger *ledger, const char *path);

/* A name counts as made from the start of the call, as others may see it before the end. */
void ledger_effect_begins(Ledger *ledger, const Effect *effect);
void ledger_effect_ends(Ledger *ledger, const Effect *effect, bool succeeded);

/*
 * Whether the first `length` bytes of `path` name something that the run made and that is either
 * still there, or gone with nothing else in its place.
 */
bool ledger_owns(const Ledger *ledger, const char *path, size_t length);

/* Adds the names that the run made and that are still there. */
void ledger_list(const Ledger *ledger, StringList *paths);

void ledger_free(Ledger *ledger);
