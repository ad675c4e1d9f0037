/* What a survey has to know of a run besides its effects. Each fact is recorded as an allowed read.
 */
#pragma once

#include "run/session.h"

/* Starts to watch whether anything opens the replaced files. */
void coverage_watch_replaced(Session *session);

/* Records those that were opened, or that could not be watched. */
void coverage_record_replaced(Session *session);

/* Records which of the project's files a call takes its contents from. */
void coverage_note_reads(Session *session, const Call *call);

void coverage_note_trip(Session *session, const Subject *subject, const Call *call);
