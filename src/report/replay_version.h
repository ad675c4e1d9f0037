/* One version of a path, as text. */
#pragma once

#include "report/page.h"
#include "report/replay.h"

void replay_print_version(Page *page, const Replay *replay, const Timeline *timeline, size_t at);

/* Prints the `test` and `by` details. Either may be NULL. */
void replay_print_culprit(Page *page, const char *test, const StringList *argv);
