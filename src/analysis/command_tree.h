/* A run's commands in brief, and which one started which. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/map.h"
#include "model/records.h"
#include "model/run.h"

enum {
    DEEPEST_COMMAND_TREE = 1000 /* an edited inventory may have a cycle */
};

/* How a command was started. */
typedef struct {
    CommandId parent;
    char *cwd; /* or NULL */
    StringList argv;
    bool is_cut;            /* only its first words are kept */
    bool is_of_hooked_test; /* a test that a hook named started it */
    char *name;             /* these two are printable, and shortened */
    char *words;
} RanCommand;

/* A zeroed CommandTree knows no command. */
typedef struct {
    Map commands;
} CommandTree;

void command_tree_load(CommandTree *tree, Run *run);

/* Returns NULL for a command that is not known. */
const RanCommand *command_tree_find(const CommandTree *tree, CommandId id);

/* Appends a command's shortened words and the programs that led to it, if the command is known. */
bool command_tree_describe(const CommandTree *tree, CommandId id, Buffer *out);

void command_tree_free(CommandTree *tree);
