/* What others need to know of bats. */
#pragma once

#include "base/memory.h"

/* What the first release called the test that has this description, in a UTF-8 locale. */
char *bats_first_release_name(const char *name) NEVER_NULL;
