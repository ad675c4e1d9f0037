/* How patterns are written: escapes, wildcards, and the habits from elsewhere that we refuse. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>

/* Refuses what would be read as a plain name though the writer most likely meant more by it. */
int spelling_check(const char *text, Error *error);

/* Returns the first of `characters` in `text` that no backslash escapes, or NULL. */
const char *spelling_find(const char *text, const char *characters);

/* Returns the text with its escapes undone. */
char *spelling_to_literal(const char *text) NEVER_NULL;

/* Appends `text` as a pattern for fnmatch in which only `wildcards` stay special. */
void spelling_append_glob(Buffer *out, const char *text, const char *wildcards);

/* Appends a pattern for fnmatch that matches `literal` alone. */
void spelling_append_escaped(Buffer *out, const char *literal);
