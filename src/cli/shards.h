/* The inventories that `merge` is given. */
#pragma once

#include "base/error.h"
#include "base/list.h"

/* Returns a nameless file in `directory` that holds them joined, or -1 with an error. */
int merge_inventory_files(const StringList *paths, const char *directory, Error *error);
