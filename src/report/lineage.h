/* An inventory's commands in brief, and which one started which. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "inventory/reader.h"

/* A zeroed Lineage knows no command. */
typedef struct {
    Map commands;
} Lineage;

int lineage_load(Lineage *lineage, const Inventory *inventory, Error *error);

/* Appends a command's shortened words and the programs that led to it, if the command is known. */
bool lineage_describe(const Lineage *lineage, int64_t id, Buffer *out);

void lineage_free(Lineage *lineage);
