/* Which mutants a survey runs, and the control that each is compared with. */
#pragma once

#include "base/clock.h"
#include "base/tally.h"
#include "model/digest.h"
#include "survey/catalog.h"
#include "survey/changed_lines.h"
#include "survey/trial_output.h"

typedef struct {
    StringList only;       /* globs for a mutation's name or file; empty for all */
    ChangedLines *changed; /* or NULL */
    size_t shard;          /* counts from 1 */
    size_t shard_count;
} Selection;

/* The identities of all that a control run did. A zeroed one is empty. */
typedef struct {
    Tally escapes;
    Tally commands;
    Tally changes;
} ControlIdentities;

/* One for each distinct build and command. */
typedef struct {
    const Mutation *first;
    Map touched; /* the SourceFiles that its mutants edit */
    TrialOutput output;

    /* Once it has run. */
    bool has_result;
    SurveyResult result;
    ControlIdentities identities;
    Nanoseconds duration;
    uint64_t peak_memory;
    bool is_red;
    StringList read_files; /* in the root, sorted */
    size_t suite_count;    /* as `count_suites` has it */
    size_t own_program_count;
} Control;

typedef struct {
    const Mutation *mutation;
    size_t index; /* in the catalog, so that it is the same in every shard */
    Control *control;
    bool has_result;
    SurveyResult result;
} Mutant;

typedef struct {
    Control **controls;
    size_t control_count;
    Mutant **mutants;
    size_t mutant_count;
} Schedule;

/* Adds the faults of the registries themselves, and of the entries that are chosen. */
void list_chosen_faults(const Catalog *catalog, const Selection *selection, StringList *faults);

/* A shard may be empty, but a glob that matches nothing is an error. `schedule` starts zeroed. */
int schedule_make(Schedule *schedule, const Catalog *catalog, const Selection *selection,
                  Error *error);

Mutant *schedule_add(Schedule *schedule, Control *control, const Mutation *mutation, size_t index);

void schedule_free(Schedule *schedule);

/* Learns a control's run, and gives the result its escapes and gaps. */
void control_learn(Control *control, Run *run);

/* Gives the result the gaps, and the escapes, commands and changes that neither control had. */
void controls_compare(const Control *control, const Control *other, Run *run, SurveyResult *result);

void control_free(Control *control);

/* Whether the run met a port or a socket that may have been another run's. */
bool met_another_run(Run *run, const SurveyResult *result);

/* A secret's value, such as "postgres", may be part of a name. That gives each file that fits. */
void list_read_files(Run *run, StringList *paths);
