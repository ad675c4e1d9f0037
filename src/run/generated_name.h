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
    const char *known; /* if set, the name with those parts MASKED that an earlier name had */
} NameMaking;

/* Returns the name with each such part MASKED. In doubt, a name is taken as it is. */
char *mask_generated_parts(const char *name, const NameMaking *making) NEVER_NULL;

/* Returns the pattern, or NULL, for a name that matches the glob of a `generated` line. */
char *declared_name_pattern(const char *name, const char *glob, const StringList *run_argv);
