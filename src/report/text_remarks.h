/* The parts of the text report that are not about escapes. Each prints nothing if it is empty. */
#pragma once

#include "analysis/findings.h"
#include "report/page.h"

/* Prints nothing if there are none. Those that name the real home come first. */
void print_stubbed(Page *page);

/* The headline's word on the host. `changes` counts the protected paths that differ. */
void append_host_state(Buffer *out, const RunHead *head, size_t changes);

/* These print nothing if there is nothing to list. */
void print_live_and_kept(Page *page);
void print_sentinels(Page *page);

void print_gaps(Page *page);
void print_notes(Page *page);

/* Leaves out what one of the `shown` findings has told already. */
void print_leftovers(Page *page, const Findings *shown);
