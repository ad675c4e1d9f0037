/* The commands that --stub kept from running. */
#pragma once

#include "report/page.h"

/* Prints nothing if there are none. Those that name the real home come first. */
void print_stubbed(Page *page);
