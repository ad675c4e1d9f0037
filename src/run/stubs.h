/* --stub: which execs are recorded in place of being run. */
#pragma once

#include "run/session.h"

/* How a command stands to the start of the suite, which no stub may swallow. */
typedef enum {
    LAUNCH_UNSTARTED,      /* COMMAND has not been exec'd yet */
    LAUNCH_WRAPPER,        /* on the way from COMMAND to the suite: a shell, env, timeout */
    LAUNCH_LAUNCHER,       /* make, npm, pnpm or yarn, on that way */
    LAUNCH_LAUNCHED_SHELL, /* a shell that one of those started */
    LAUNCH_SUITE,
} LaunchStage;

LaunchStage stage_after_exec(LaunchStage before, const ExecRequest *request, const char *exe);

/* Whether a process that runs `exe` because it asked for `path` is `#!/usr/bin/env` at work. */
bool is_script_interpreter_lookup(const char *path, const char *exe);

/* Returns the program's path if the exec is to be stubbed, else NULL. */
char *stub_match(Session *session, const Tracee *tracee, LaunchStage stage,
                 const ExecRequest *request);
