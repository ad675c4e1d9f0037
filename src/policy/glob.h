/* Wildcards over the components of a relative path. */
#pragma once

#include "base/list.h"

enum {
    GLOB_MOST_NAMES = 60
};

/* Each name is "**" or a pattern for one component. With no names it matches the empty path. */
typedef struct {
    StringList names;
    bool covers_below; /* what lies below a match counts too */
} Glob;

typedef struct {
    bool covers;          /* the path matches, or lies below a match that covers it */
    bool covers_below;    /* and so does all that is below the path */
    bool may_match_below; /* something below the path could match */
    bool is_on_the_way;   /* a match needs the path as a parent, and no "**" says so */
    size_t length;        /* of the longest leading part of the path that matches */
} GlobMatch;

GlobMatch glob_match(const Glob *glob, const char *path);

/* One pattern against one text, as fnmatch does it, with UTF-8 characters taken whole. */
bool glob_name_matches(const char *pattern, const char *name);
