/* Where a command runs, and all that was chosen for it. */
#pragma once

#include "cli/choices.h"
#include "policy/policy.h"

#define CONFIG_NAME "unscathed.conf"

/* Paths are canonical. Start from a zeroed Context, and free it whatever the result. */
typedef struct {
    char *working_directory;
    char *home;
    char *store;
    char *root;             /* NULL outside a project */
    char *config_directory; /* NULL without a config file */
    Choices choices;
} Context;

/* For a command that needs only the store. */
int context_open(Context *context, const Choices *flags, Error *error);

/* Also finds the root and reads the config file. */
int context_open_project(Context *context, const Choices *flags, Error *error);

/* Returns NULL, with an error, if a rule or a preset is bad. `command` may be NULL. */
Policy *context_make_policy(const Context *context, const StringList *command, Error *error);

/* The directory at which a choice's relative value starts. */
const char *context_anchor_of(const Context *context, const Choice *choice);

/* The absolute path that a choice's value names. */
char *context_path_of(const Context *context, const Choice *choice);

/* The store if the user named it, so that command lines which we show must too; else NULL. */
const char *context_named_store(const Context *context);

void context_free(Context *context);
#define AUTO_CONTEXT __attribute__((cleanup(context_free)))
