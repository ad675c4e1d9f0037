/* A config file's bytes as lines of UTF-8, whichever editor saved them. */
#pragma once

#include "base/error.h"
#include "base/list.h"

enum {
    CONFIG_MOST_MEBIBYTES = 4,
    CONFIG_LONGEST_LINE = 16384,
};

/* Adds every line, blank ones too, without its ending. Errors call the file `name`. */
int config_read_lines(const char *path, const char *name, StringList *lines, Error *error);
