/* The text report's section on inputs, with one entry for each path. */
#pragma once

#include "report/page.h"

/* Prints nothing if there are none. */
void print_inputs(Page *page);
