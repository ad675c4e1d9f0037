/* Renames back what a run renamed, which keeps what no copy can: above all another user's
 * ownership. */
#pragma once

#include "store/plan.h"
#include "store/put.h"

/*
 * Renames each file or tree that the plan removes to the vacant name where the plan wants it, and
 * brings the items' `present` up to date. What cannot be renamed is left to be copied.
 */
void moves_undo(Plan *plan, const FileRestorer *restorer);
