/* The languages in which guards are found: their files and their ast-grep rules. */
#pragma once

#include "survey/guard_syntax.h"

struct GuardLanguage {
    const char *grammar;      /* ast-grep's name for it */
    const char *extensions;   /* ast-grep knows the first */
    const char *interpreters; /* globs for a #! line */
    const char *rules;
    const GuardSyntax *syntax;
};

/* By the file's extension, or else by its #! line. Returns NULL for any other file. */
const GuardLanguage *guard_language_of(const char *path);

/* The ast-grep rule, as a YAML document. */
char *guard_language_rule(const GuardLanguage *language) NEVER_NULL;
