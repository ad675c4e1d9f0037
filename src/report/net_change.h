/* What a run made of a path in the end, read from an inventory's `changes` and put into words. */
#pragma once

#include "analysis/gather.h"

/* Appends such as "958 bytes -> 2 bytes, sha256 2d711642b726". It is printable. */
void net_change_describe(Buffer *out, const json_t *change);

/* Gives each finding of a single target its `net_change`, and counts the changes. */
int net_changes_attach(const Inventory *inventory, Findings *findings, size_t *ret_count,
                       Error *error);
