/* The inputs that one test leaves for another. */
#pragma once

#include "run/judgement.h"
#include "run/reader.h"

/* Takes in a call that succeeded. */
void other_tests_note_changes(Session *session, const Subject *subject, const Call *call,
                              const Judgement *judgement);

/* Records the read if another test made what it finds. */
void other_tests_note_read(Reader *reader, const Effect *read);

/* Records the looks that no change followed. */
void other_tests_finish(Session *session);
void other_tests_free(Session *session);
