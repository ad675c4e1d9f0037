/* Whether a part of a new file's name was generated, and so will differ in the next run. */
#pragma once

#include "base/list.h"
#include "model/origin.h"

#include <stdint.h>
#include <sys/types.h>

/* How a name came to be made exclusively, by O_EXCL or as a directory of mode 0700. */
typedef struct {
    uint64_t open_flags; /* 0 for a directory */
    mode_t mode;
    pid_t tid; /* the maker, stopped in its call; 0 if its memory is not worth a search */
    const char *exe;
    const StringList *argv;
    const Stack *stack;
    const StringList *run_argv;
} NameMaking;

/* Returns the name with a * for that part, or NULL. In doubt, a name is taken as it is. */
char *generated_name_pattern(const char *name, const NameMaking *making);
