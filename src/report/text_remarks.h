/* The parts of the text report that are not about escapes. Each prints nothing if it is empty. */
#pragma once

#include "analysis/gather.h"
#include "report/page.h"

void print_gaps(Page *page);
void print_notes(Page *page);

/* Leaves out what one of the `shown` findings has told already. */
void print_leftovers(Page *page, const Findings *shown);
