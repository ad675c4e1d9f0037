/* Whole directory trees, of any depth, without following symbolic links. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* What a visitor returns, besides a negative errno, which ends the walk too. */
enum {
    WALK_CONTINUE,
    WALK_SKIP,
    WALK_STOP
};

typedef struct {
    int directory; /* where `name` is */
    const char *name;
    const char *path; /* relative to the top of the walk */
    struct stat info;
} TreeEntry;

typedef struct {
    /* Called for each entry, for a directory before its contents. WALK_SKIP leaves those out. */
    int (*enter)(const TreeEntry *entry, void *context);
    /* If set, called for each directory after its contents. */
    int (*leave)(const TreeEntry *entry, void *context);
    void *context;
} TreeVisitor;

/*
 * Visits all that is below a directory, in order of name, holding two descriptors at most.
 * Returns 0, WALK_STOP, or a negative errno.
 */
int walk_tree(int directory, const char *name, const TreeVisitor *visitor);

/* Whether it is a directory that we may not look in, which would end the walk unless skipped. */
bool is_closed_directory(const TreeEntry *entry);

/* Removes a directory with all below it, whatever their modes. It never enters another mount. */
int remove_tree(const char *path);
