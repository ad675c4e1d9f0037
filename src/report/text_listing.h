/* What --all adds to the text report: each command and each effect on a line of its own. */
#pragma once

#include "report/page.h"

void print_listing(Page *page);
