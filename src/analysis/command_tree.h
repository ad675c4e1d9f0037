/* An inventory's commands in brief, and which one started which. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/map.h"
#include "store/reader.h"

enum {
    LONGEST_COMMAND_TREE = 1000 /* an edited inventory may have a cycle */
};

/* How a command was started. */
typedef struct {
    int64_t parent;
    char *cwd; /* or NULL */
    StringList argv;
    bool is_cut; /* only its first words are kept */
} RanCommand;

/* A zeroed CommandTree knows no command. */
typedef struct {
    Map commands;
} CommandTree;

int command_tree_load(CommandTree *command_tree, const Inventory *inventory, Error *error);

/* Returns NULL for a command that is not known. */
const RanCommand *command_tree_invocation(const CommandTree *command_tree, int64_t id);

/* Appends a command's shortened words and the programs that led to it, if the command is known. */
bool command_tree_describe(const CommandTree *command_tree, int64_t id, Buffer *out);

void command_tree_free(CommandTree *command_tree);
