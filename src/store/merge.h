/* Joins the inventories of several shards into one, an element at a time. */
#pragma once

#include "store/reader.h"

#include <stdio.h>

/* There must be at least one. After a failure, `out` holds the start of a document. */
int inventories_merge(const Inventory *shards, size_t count, FILE *out, Error *error);
