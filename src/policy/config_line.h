/* The syntax of one line of a config file. What the keys mean is up to the table of options. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

/* Returns the key, in lower case and without dashes in front, or NULL if the line says nothing. */
char *config_line_key(const char *line, const char **ret_rest);

/* Whether the line is in brackets, as [test GLOB] and [all] are. */
bool config_line_is_heading(const char *line);

/* Reads such a line. *ret_tests is the glob, or NULL for [all]. */
int config_line_heading(const char *line, char **ret_tests, Error *error);

/* Returns the text with no blanks at its ends, and one space for each run of them inside. */
char *config_line_squeeze(const char *text);

/* Reads what follows the key. *ret_value is NULL if there is nothing; backslashes stay in it. */
int config_line_value(const char *key, const char *rest, char **ret_value, Error *error);
