/* A path pattern, split into a literal start, by which it is indexed, and a glob for the rest. */
#pragma once

#include "base/error.h"
#include "policy/glob.h"

/* Where patterns start from. Both are canonical, and neither is ever read as a glob. */
typedef struct {
    const char *directory;
    const char *home;
} Anchor;

typedef struct {
    /* Canonical. If the start is a symbolic link, there are two: the link, and where it leads. */
    StringList prefixes;
    Glob glob;
} Pattern;

/* A literal path, and a glob that ends in a slash, cover all below them. */
int pattern_parse(const char *text, Anchor anchor, Pattern *ret_pattern, Error *error);

static inline bool pattern_is_literal(const Pattern *pattern)
{
    return pattern->glob.names.count == 0;
}

/* The match of an absolute path with one of the pattern's prefixes, and then its glob. */
GlobMatch pattern_match(const Pattern *pattern, const char *path);

/* Adds directories, which need not exist, below which every match is made and removed. */
void pattern_list_containers(const Pattern *pattern, StringList *paths);

void pattern_free(Pattern *pattern);
