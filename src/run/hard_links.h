/* A change to an allowed file also reaches its other hard links, which may be protected. */
#pragma once

#include "fs/aliases.h"
#include "policy/policy.h"
#include "shadow/shadow.h"

/* What a run has learnt about files with several names. A zeroed LinkedFiles is empty. */
typedef struct {
    Aliases aliases;
    Map linked_by_run; /* files whose every name was allowed when the run made it */
} LinkedFiles;

/* An effect as it falls on another name of its file. */
typedef struct {
    Effect effect;
    Verdict verdict;
} ProtectedHardLink;

typedef struct {
    ProtectedHardLink *items; /* the protected ones */
    size_t count;
    int unfound; /* how many names would be changed unjudged */
} ProtectedHardLinks;

/* For an effect that the policy allows under its own name.  */
ProtectedHardLinks hard_links_find(LinkedFiles *files, Policy *policy, const View *view,
                                   const Effect *effect, const Actor *actor);

/* After a new link whose names not every test may change: later changes are judged under both. */
void hard_links_follow(LinkedFiles *files, const Effect *from, const Effect *to);

void hard_links_free(ProtectedHardLinks *hard_links);
void linked_files_free(LinkedFiles *files);
