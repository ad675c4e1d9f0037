/* What the text report says of the host and of the sentinels, once a run is over. */
#pragma once

#include "report/page.h"

/* Whether anything left the arm: by --live, or by --keep. */
bool has_left_the_arm(const json_t *head);

/* The headline's word on the host. `changes` counts the protected paths that differ. */
void append_host_state(Buffer *out, const json_t *head, size_t changes);

/* These print nothing if there is nothing to list. */
void print_live_and_kept(Page *page);
int print_sentinels(Page *page, Error *error);
