/* The syntax of one line of a config file. What the keys mean is up to the table of options. */
#pragma once

#include "base/error.h"

/* Returns the key, in lower case and without dashes in front, or NULL if the line says nothing. */
char *config_line_key(const char *line, const char **ret_rest);

/* Reads what follows the key. *ret_value is NULL if there is nothing; backslashes stay in it. */
int config_line_value(const char *key, const char *rest, char **ret_value, Error *error);
