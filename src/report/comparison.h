/* How a run stands to a baseline or to another run, in words. */
#pragma once

#include "analysis/escapes.h"
#include "report/page.h"

/* Adds a printable line for each. */
void describe_escapes(const Escapes *escapes, StringList *lines);

/* For the text report: the known escapes, and those that are gone. Prints nothing without any. */
void print_known(Page *page, const RunEscapes *escapes);

/* What `diff` prints. */
void print_difference(const Escapes *added, const Escapes *dropped, bool has_color, FILE *out);
