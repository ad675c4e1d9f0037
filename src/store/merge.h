/* The runs of several shards as one. */
#pragma once

#include "model/run.h"

/* There must be at least one. They are of one mode, and must outlive the result. */
void runs_merge(Run *shards, size_t count, Run *ret_run);
