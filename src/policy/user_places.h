/* The user's own places, less the project and the toolchains that lie in them. */
#pragma once

#include "base/map.h"
#include "fs/view.h"
#include "policy/inputs.h"
#include "policy/pattern.h"

typedef enum {
    AREA_OTHER,  /* the system, the project, a toolchain */
    AREA_COMMON, /* a directory such as the home or /tmp, of which only the listing is the user's */
    AREA_ON_PATH,   /* a directory on PATH or an entry of one: the user's, unless it is a program */
    AREA_TOOL_HOME, /* such as ~/.m2/settings.xml, which is for the runner but not for a test */
    AREA_PERSONAL,  /* the rest of the home and of the XDG directories */
    AREA_SHARED_TEMP,
} Area;

typedef struct {
    char *root;
    StringList personal;
    StringList temp;
    StringList tool_homes;
    StringList found_above;
    StringList runners_temp;
    StringList library_variables;
    Map seen_variables;
    Map search_path;
    Map common;     /* `personal`, `temp` and the usual XDG directories, and all above those */
    Map toolchains; /* files and whole trees */
    Map ways;       /* the directories above those */
    Pattern *libraries;
    size_t library_count;
    size_t changes; /* grows whenever a path may have got another area */
} UserPlaces;

void user_places_init(UserPlaces *places, const PolicyInputs *inputs, const StringList *temp);

Area user_places_find(const UserPlaces *places, const char *path);

/* Whether moving the directory would move one of the places. */
bool user_places_lie_below(const UserPlaces *places, const char *directory);

/* Whether the path is the project's, or where a preset says that libraries are. */
bool user_places_expect(const UserPlaces *places, const char *path);

/* Whether it is in one of the toolchains that these have added. */
bool user_places_has_toolchain(const UserPlaces *places, const char *path);

/* A file or a tree, unless that is a common directory. */
void user_places_exempt(UserPlaces *places, const char *path);

/* A program that is to run, and the installation that it is part of. */
void user_places_add_program(UserPlaces *places, const View *view, const char *path);

/* PATH, and the variables that list libraries. */
void user_places_add_search_paths(UserPlaces *places, const StringList *environment);

/* The virtual environment that holds the path, if any does. */
void user_places_add_environment_of(UserPlaces *places, const View *view, const char *path);

/* Whether the path is named as a directory of programs is. */
bool is_program_directory(const char *path);

void user_places_free(UserPlaces *places);
