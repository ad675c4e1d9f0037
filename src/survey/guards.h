/* Guards: conditions that keep control from an effect. ast-grep finds them. */
#pragma once

#include "survey/mutation.h"

typedef struct GuardLanguage GuardLanguage;

typedef struct {
    const SourceFile *source;
    const GuardLanguage *language;
    size_t start; /* the bytes of the condition */
    size_t end;
    bool trips_if; /* the value of the condition that keeps control from the effect */
} Guard;

/* In order of file and place. A guard's number is its index. No two conditions overlap. */
typedef ARRAY_OF(Guard) Guards;

/* `paths` are canonical: files, or directories to search. The caller frees `items`. */
int guards_find(Sources *sources, const StringList *paths, Guards *ret_guards, Error *error);

/* The text for a condition that is still evaluated, but never trips. It has as many lines. */
char *guard_forced_condition(const Guard *guard) NEVER_NULL;

/* Bits. A guard with both tells that it would have tripped, and lets control go on. */
typedef enum {
    GUARD_TELLS = 1,
    GUARD_FORCED = 2,
} GuardUse;

/* The text of a file with its guards rewritten. `uses` has GuardUse bits for each of all guards. */
char *guards_rewrite(const Guards *guards, const uint8_t *uses,
                     const SourceFile *source) NEVER_NULL;
