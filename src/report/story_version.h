/* One version of a path, as text. */
#pragma once

#include "report/page.h"
#include "report/story.h"

void story_print_version(Page *page, const Story *story, const Timeline *timeline, size_t at);

/* Prints the `test` and `by` details. Either may be NULL. */
void story_print_culprit(Page *page, const char *test, const StringList *argv);
