/* The table of commands, and the command line read against it. */
#pragma once

#include "base/list.h"
#include "cli/choices.h"

/* What follows a command's name. */
typedef struct {
    Choices flags;
    StringList operands;
    size_t after_dashes; /* how many of them follow "--" */
} Arguments;

typedef struct {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *details;
    const char *examples;
    const char *except; /* the names of options in `groups` that it does not take, or NULL */
    unsigned groups;
    bool takes_bare_store; /* --store with no value, which it gets as --check */
    bool wraps_command;    /* options end at the first operand */
    /* Returns the exit status, or -1 with an error. */
    int (*run)(const Arguments *arguments, Error *error);
} Subcommand;

extern const Subcommand subcommands[];
extern const size_t subcommand_count;

/* Returns NULL, with an error that suggests one, if there is none of this name. */
const Subcommand *subcommand_named(const char *name, Error *error);

bool subcommand_takes(const Subcommand *command, OptionId option);

/* `words` follow the command's name and end in NULL. Free `arguments` whatever the result. */
int arguments_parse(const Subcommand *command, char *const *words, Arguments *arguments,
                    Error *error);

void arguments_free(Arguments *arguments);

int command_audit(const Arguments *arguments, Error *error);
int command_report(const Arguments *arguments, Error *error);
int command_arm(const Arguments *arguments, Error *error);
int command_watch(const Arguments *arguments, Error *error);
int command_survey(const Arguments *arguments, Error *error);
int command_merge(const Arguments *arguments, Error *error);
int command_replay(const Arguments *arguments, Error *error);
int command_restore(const Arguments *arguments, Error *error);
int command_init(const Arguments *arguments, Error *error);
int command_diff(const Arguments *arguments, Error *error);
int command_doctor(const Arguments *arguments, Error *error);
int command_hook(const Arguments *arguments, Error *error);
int command_explain(const Arguments *arguments, Error *error);
int command_runs(const Arguments *arguments, Error *error);
int command_gc(const Arguments *arguments, Error *error);
