/* A run's log, read as a Run. */
#pragma once

#include "model/run.h"

bool holds_log(int fd);

/* A log that has no end mark, or is damaged, gives all that came before, and a gap. */
int log_open_run(int fd, const char *name, Run *ret_run, Error *error);
