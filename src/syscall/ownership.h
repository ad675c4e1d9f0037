/* Processes, terminals and kernel files that are the run's own. */
#pragma once

#include "model/effect.h"
#include "syscall/resources.h"
#include "tracee/proc.h"
#include "tracee/tracee.h"

/* `pid` is as we count, and may be a thread. One that has exited is nobody's. */
Owner process_owner(pid_t pid, ProcStatus *ret_status);

/* Whether this is a pseudo-terminal whose master side a process of the run holds. */
bool is_own_terminal(const Tracee *caller, const struct stat *info);

Owner file_owner(const RunResources *resources, const Tracee *caller, const Place *place);
