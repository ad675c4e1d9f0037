/* What leads a survey's text report: the tests that are safe only while the code works. */
#pragma once

#include "report/page.h"

void print_dangerous_tests(Page *page, const json_t *mutants);

/* Prints a detail for each finding in an array of escapes, up to a limit. */
void print_harm(Page *page, const json_t *escapes);
