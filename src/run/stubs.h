/* --stub: which execs are recorded in place of being run. */
#pragma once

#include "run/session.h"

/* How a command stands to the start of the suite, which no stub may swallow. */
typedef enum {
    STANDING_UNSTARTED,      /* COMMAND has not been exec'd yet */
    STANDING_WRAPPER,        /* on the way from COMMAND to the suite: a shell, env, timeout */
    STANDING_LAUNCHER,       /* make, npm, pnpm or yarn, on that way */
    STANDING_LAUNCHED_SHELL, /* a shell that one of those started */
    STANDING_SUITE,
} Standing;

Standing standing_after_exec(Standing before, const ExecRequest *request, const char *exe);

/* Whether a process that runs `exe` because it asked for `path` is `#!/usr/bin/env` at work. */
bool is_script_interpreter_lookup(const char *path, const char *exe);

/* Returns the program's path if the exec is to be stubbed, else NULL. */
char *stub_match(Session *session, const Tracee *tracee, Standing standing,
                 const ExecRequest *request);
