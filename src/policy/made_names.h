/* The names that are the run's to use only because the run made them. A zeroed MadeNames is empty.
 */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "fs/view.h"
#include "model/effect.h"

typedef struct {
    Map entries;
} MadeNames;

/* Starts to follow a name. Effects on other names are not recorded. */
void made_names_follow(MadeNames *made_names, const char *path);

/* A name counts as made from the start of the call, as others may see it before the end. */
void made_names_effect_begins(MadeNames *made_names, const Effect *effect);
void made_names_effect_ends(MadeNames *made_names, const Effect *effect, bool succeeded);

/* Whether the run made the name and has not removed it. */
bool made_names_holds(const MadeNames *made_names, const char *path);

/*
 * Whether the first `length` bytes of `path` name something that the run made and that is either
 * still there, or gone with nothing else in its place.
 */
bool made_names_owns(const MadeNames *made_names, const View *view, const char *path,
                     size_t length);

/* Adds the names that the run made and that are still there. */
void made_names_list(const MadeNames *made_names, const View *view, StringList *paths);

void made_names_free(MadeNames *made_names);
