/* What a run remembers in order to tell its inputs. A zeroed InputState is an empty one. */
#pragma once

#include "base/tally.h"
#include "run/file_makers.h"

typedef struct {
    FileMakers makers;
    Tally personal;        /* paths that were found to be so... */
    size_t personal_since; /* ...at this count of changes to the user's places */
    Tally recorded;
    Map pending;         /* by test and path: looks at another test's file, as InputRecords */
    Tally listed;        /* by test and path: directories that have a hidden entry */
    Tally withheld;      /* the files that the runner did not get */
    StringList examples; /* the first of those */
} InputState;
