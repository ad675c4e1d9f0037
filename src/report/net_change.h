/* What a run made of a path in the end, in words. */
#pragma once

#include "analysis/findings.h"
#include "model/records.h"
#include "model/run.h"

/* Appends such as "958 bytes -> 2 bytes, sha256 2d711642b726". It is printable. */
void net_change_describe(Buffer *out, const ChangeRecord *change);

/* Gives each finding of a single target its `net_change`, and returns the number of changes. */
size_t net_changes_attach(Run *run, Findings *findings);
