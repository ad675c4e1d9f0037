/* How a run stands to a baseline or to another run, in words. */
#pragma once

#include "report/page.h"
#include "store/baseline.h"

/* Adds a printable line for each escape of the baseline that the run no longer had. */
void describe_gone(const json_t *head, StringList *lines);

/* For the text report: the known escapes, and those that are gone. Prints nothing without any. */
int print_known(Page *page, Error *error);

/* What `diff` prints. */
void print_difference(const Baseline *added, const Baseline *dropped, bool has_color, FILE *out);
