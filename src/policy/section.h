/* The config file's [test GLOB] sections, and which of them hold for the test at hand. */
#pragma once

#include "base/map.h"
#include "policy/inputs.h"

typedef struct {
    char *glob;   /* for fnmatch */
    char *origin; /* of its first rule */
    bool grants;  /* its allow and live rules are in force */
    bool refuses; /* its deny and hide rules are */
    bool has_matched;
    bool was_missed; /* it would have allowed an escape */
} TestSection;

/* A zeroed TestSections is an empty one. */
typedef struct {
    Map by_text;
    bool has_selection;
    char *selected;
} TestSections;

/* What a rule is, apart from its pattern. */
typedef struct {
    RuleKind kind;
    const char *description;
    const TestSection *section; /* NULL if it holds for all tests */
} RuleHead;

static inline bool rule_is_in_force(const RuleHead *rule)
{
    const bool refuses = rule->kind == RULE_DENY || rule->kind == RULE_HIDE;
    return !rule->section || (refuses ? rule->section->refuses : rule->section->grants);
}

/* Returns the section with this glob, which it adds if need be. Its blanks are squeezed. */
const TestSection *sections_add(TestSections *sections, const char *text, const char *origin);

/* Puts a test's sections in force. NULL could be any test: it gets every refusal and no grant. */
void sections_select(TestSections *sections, const char *test);

/* Puts just this one in force. */
void sections_select_only(TestSections *sections, const TestSection *only);

/* Returns a test's name that the glob matches. */
char *section_sample_name(const char *text);

void sections_free(TestSections *sections);
