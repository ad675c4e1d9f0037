/* What a changed file held, from the copies in the store. */
#pragma once

#include "base/list.h"
#include "model/records.h"

/* Adds the printable lines of a diff for one of `changes`, or one that says why there is none. */
void describe_contents(const char *store, const ChangeRecord *change, StringList *lines);
