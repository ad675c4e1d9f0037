/* A runner's cache of results must never stand in for a run. */
#pragma once

#include "run/session.h"

/*
 * For a program that is stopped at the end of its exec, so that no script can undo it. Lists what
 * the program was given in `added`. Returns the detail of a gap if that will not do, and else NULL.
 */
char *defeat_result_cache(Session *session, const Tracee *tracee, const Invocation *invocation,
                          StringList *added);
