/* --scratch and --sentinel: fresh directories that stand in for what a variable named. */
#pragma once

#include "run/session.h"

/* Makes them, tells the policy, and sets their variables. */
int scratch_directories_make(Session *session, StringList *environment, Error *error);

/* Before COMMAND starts and after it has ended.  */
int sentinels_note_start(Session *session, Error *error);
void sentinels_record(Session *session);

/* An escape on this path was refused. */
void sentinels_note_attempt(Session *session, const char *path);

void sentinels_free(Session *session);
