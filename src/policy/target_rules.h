/* Rules of one kind for sockets, processes and system-wide changes. A zeroed set is empty. */
#pragma once

#include "base/map.h"
#include "policy/pattern.h"

/* Both map to a rule's description. */
typedef struct {
    Map literals;
    Map globs;
} TargetRules;

int target_rules_add(TargetRules *rules, const char *text, Anchor anchor, const char *description,
                     Error *error);

/* Returns the description of a rule that matches, or NULL. */
const char *target_rules_find(const TargetRules *rules, const char *target);

/* Adds the directories below which the rules name Unix sockets. */
void target_rules_list_containers(const TargetRules *rules, StringList *paths);

/* Adds the paths of the existing Unix sockets that the rules name. */
void target_rules_list_sockets(const TargetRules *rules, StringList *paths);

void target_rules_free(TargetRules *rules);
