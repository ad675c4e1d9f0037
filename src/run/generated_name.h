/* Whether a part of a new file's name was generated, and so will differ in the next run. */
#pragma once

#include "analysis/name_form.h"
#include "base/list.h"
#include "model/origin.h"

#include <stdint.h>

/* How a name came to be made. */
typedef struct {
    bool is_exclusive;   /* by O_EXCL, or as a directory that may be a temporary one */
    uint64_t open_flags; /* 0 for a directory */
    mode_t mode;
    pid_t tid; /* the maker, stopped in its call; 0 if its memory is not worth a search */
    const char *exe;
    const StringList *argv;
    const Stack *stack;
    const StringList *run_argv;
    NameClues clues;
} NameMaking;

/* Returns the name with a * for each such part, or NULL. In doubt, a name is taken as it is. */
char *generated_name_pattern(const char *name, const NameMaking *making);

/* The same for a name that matches the glob of a `generated` line. */
char *declared_name_pattern(const char *name, const char *glob, const StringList *run_argv);
