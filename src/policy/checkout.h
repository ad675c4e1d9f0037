/* What git says of the files in the root. Without git or a repository, it says nothing. */
#pragma once

#include "base/list.h"
#include "base/map.h"

/* Paths are absolute. Start from a zeroed Checkout. */
typedef struct {
    Map tracked; /* each tracked file (with the value NULL), and every directory above one */
    Map ignored; /* the highest directories that are ignored whole */
} Checkout;

void checkout_read(Checkout *checkout, const char *root);
void checkout_read_tracked(Checkout *checkout, const char *root);

/* Adds what git does not track, ignored or not. A directory with nothing tracked is one entry. */
void checkout_list_untracked(const char *root, StringList *paths);

bool checkout_tracks_file(const Checkout *checkout, const char *path);

/* Returns the ignored directory that is or holds the path, to be freed; or NULL. */
char *checkout_ignored_top(const Checkout *checkout, const char *path);

void checkout_free(Checkout *checkout);
