/* JSON documents for the tests of the inventory and its reports. */
#pragma once

#include "base/memory.h"

/* Returns a descriptor for a file in memory that holds `text`. */
int file_holding(const char *text);

/*
 * Returns an inventory of a run in /home/me/app that passed, in which `members` replace or add
 * top-level members. In `members`, backquotes stand for double quotes.
 */
char *inventory_with(const char *members) NEVER_NULL;

#define ASSERT_HAS(text, part) \
    ck_assert_msg(strstr((text), (part)), "'%s' is not in: %.2000s", (part), (text))
#define ASSERT_LACKS(text, part) \
    ck_assert_msg(!strstr((text), (part)), "'%s' is in: %.2000s", (part), (text))
