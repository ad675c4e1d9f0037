/* A suite that stops at its first failure never gets to a dangerous test behind it. */
#pragma once

#include "survey/schedule.h"

/* The test programs and runners that a run started, less those that a test started. */
size_t count_suites(Run *run);

/*
 * For a red run of `command`: returns why some tests may not have run, or NULL. If a change of the
 * command would run them, that is added to `rest_command`.
 */
char *find_early_stop(const Control *control, const StringList *command, Run *run,
                      StringList *rest_command);

/* The different programs from inside the root that a run started, outside any test. */
size_t count_own_programs(Run *run);

/* Likewise for a make that started only some of those, which may be tests of no known runner. */
bool continue_make(const Control *control, const StringList *command, Run *run,
                   StringList *rest_command);
