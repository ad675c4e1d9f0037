/* The files that --keep-allowed brings out. A verdict depends on the test, so it is noted at once.
 */
#pragma once

#include "run/judgement.h"

/* After a call that has succeeded in the shadow. */
void allowed_files_note(Session *session, const Subject *subject, const Call *call,
                        const Judgement *judgement);

/* Adds their paths. Those that an escape had a part in get a note in the journal instead. */
void allowed_files_list(Session *session, StringList *paths);

void allowed_files_free(Session *session);
