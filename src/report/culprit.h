/* The command, the test and the code behind an escape. */
#pragma once

#include "analysis/run_directories.h"
#include "base/list.h"

#include <jansson.h>
#include <stdint.h>

/* A text that is unknown is NULL. */
typedef struct {
    int64_t command; /* 0 if unknown */
    char *test;
    char *runner;
    char *scope;
    char *phase;
    StringList frames; /* the first in the user's own code, printable */
} Culprit;

void culprit_read(const json_t *effect, const RunDirectories *directories, Culprit *ret_culprit);
void culprit_copy(const Culprit *culprit, Culprit *ret_copy);
void culprit_free(Culprit *culprit);
