/* Regular expressions as Perl, Python and JavaScript write them. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct Regex Regex;

/* ^ and $ match at each line. Returns NULL with an error. */
Regex *regex_compile(const char *pattern, Error *error);

/* Counts the matches that do not overlap. */
size_t regex_count(const Regex *regex, const char *text);

/* Takes NULL too. */
void regex_free(Regex *regex);
