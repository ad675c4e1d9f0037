/* What the text report says of the host and of the sentinels, once a run is over. */
#pragma once

#include "report/page.h"

/* The headline's word on the host. `changes` counts the protected paths that differ. */
void append_host_state(Buffer *out, const RunHead *head, size_t changes);

/* These print nothing if there is nothing to list. */
void print_live_and_kept(Page *page);
void print_sentinels(Page *page);
