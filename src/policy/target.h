/* Rules for sockets, processes and system-wide changes, and how they are spelled. */
#pragma once

#include "base/map.h"
#include "model/effect.h"
#include "policy/pattern.h"
#include "policy/section.h"

/* The kind of target that a user's text names: TARGET_FILE unless it starts with a scheme. */
TargetKind target_kind_of(const char *text);

/*
 * Adds the patterns, for fnmatch, that `text` stands for, spelled the way effects spell their
 * targets. There can be several: localhost has two addresses. A range has none, and is refused.
 */
int target_parse(const char *text, Anchor anchor, StringList *globs, Error *error);

/* Refuses a text such as localhost:5432, which lacks a scheme and would pass for a path. */
int target_check_is_path(const char *text, Error *error);

typedef struct RangeRule RangeRule;

/* Rules of one kind. Both maps give the rules with one spelling. A zeroed set is empty. */
typedef struct {
    Map literals;
    Map globs;
    RangeRule *ranges;
    size_t range_count;
} TargetRules;

/* The description must outlive the rules. */
int target_rules_add(TargetRules *rules, const char *text, Anchor anchor, RuleHead head,
                     Error *error);

/* Returns the description of a rule in force that matches, or NULL. */
const char *target_rules_find(const TargetRules *rules, const char *target);

/* Adds the directories below which the rules name Unix sockets. */
void target_rules_list_containers(const TargetRules *rules, StringList *paths);

/* Adds the paths of the existing Unix sockets that the rules name. */
void target_rules_list_sockets(const TargetRules *rules, StringList *paths);

void target_rules_free(TargetRules *rules);
