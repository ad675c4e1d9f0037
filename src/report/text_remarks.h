/* The parts of the text report that are not about escapes. Each prints nothing if it is empty. */
#pragma once

#include "analysis/gather.h"
#include "report/page.h"

int print_gaps(Page *page, Error *error);
int print_notes(Page *page, Error *error);

/* With `--leaks fail` they are escapes, and with `ignore` nobody wants to know. */
bool warns_of_leaks(const json_t *head);

/* Leaves out what one of the `shown` findings has told already. */
int print_leftovers(Page *page, const Findings *shown, Error *error);
