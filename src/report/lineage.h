/* An inventory's commands in brief, and which one started which. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/map.h"
#include "inventory/reader.h"

enum {
    LONGEST_LINEAGE = 1000 /* an edited inventory may have a cycle */
};

/* How a command was started. */
typedef struct {
    int64_t parent;
    char *cwd; /* or NULL */
    StringList argv;
    bool is_cut; /* only its first words are kept */
} RanCommand;

/* A zeroed Lineage knows no command. */
typedef struct {
    Map commands;
} Lineage;

int lineage_load(Lineage *lineage, const Inventory *inventory, Error *error);

/* Returns NULL for a command that is not known. */
const RanCommand *lineage_invocation(const Lineage *lineage, int64_t id);

/* Appends a command's shortened words and the programs that led to it, if the command is known. */
bool lineage_describe(const Lineage *lineage, int64_t id, Buffer *out);

void lineage_free(Lineage *lineage);
