/* --scratch and --sentinel: fresh directories that stand in for what a variable named. */
#pragma once

#include "run/session.h"

/* Makes them, tells the policy, and sets their variables. */
int scratch_directories_make(Session *session, StringList *environment, Error *error);

/* Before COMMAND starts and after it has ended. `view` is the root directory as the run sees it. */
int sentinels_note_start(Session *session, int view, Error *error);
void sentinels_record(const Session *session, int view);

/* An escape on this path was refused. */
void sentinels_note_attempt(Session *session, const char *path);

void sentinels_free(Session *session);
