/* One finding in the text report: a title, and labelled details below it. */
#pragma once

#include "analysis/findings.h"
#include "report/page.h"

void print_entry(Page *page, const Finding *finding);
