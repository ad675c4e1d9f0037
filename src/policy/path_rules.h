/* The allow, deny and hide rules for paths, indexed so that their number does not matter. */
#pragma once

#include "base/map.h"
#include "policy/pattern.h"
#include "policy/section.h"

typedef struct PathRule PathRule;

/* A zeroed PathRules is an empty one. */
typedef struct {
    PathRule **rules;
    size_t count;
    Map nodes; /* by path: every rule's prefixes, and their ancestors */
    bool hides;
} PathRules;

/* What the rules in force say of one path. Each text describes a rule, or is NULL if there is none.
 */
typedef struct {
    const char *refusal;     /* a deny or a hide that no allow overrides */
    const char *concealment; /* the same, for hides alone */
    const char *allowance;
    const char *way_to; /* an allow that needs this path as a parent */
    bool allows_below;
    bool may_refuse_below;
} PathFinding;

/* The description must outlive the rules. */
int path_rules_add(PathRules *rules, const char *text, Anchor anchor, RuleHead head, Error *error);
PathFinding path_rules_find(const PathRules *rules, const char *path);

/* Adds the containers of every allow rule's pattern. */
void path_rules_list_containers(const PathRules *rules, StringList *paths);

void path_rules_free(PathRules *rules);
