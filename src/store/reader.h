/* Reads an inventory of any size, one element at a time. */
#pragma once

#include "base/error.h"
#include "store/format.h"

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int fd;
    const char *name;
    json_t *head;                /* the top-level members that are not sections */
    off_t start;                 /* of the JSON, after any byte order mark */
    off_t starts[SECTION_COUNT]; /* 0 for a section that is missing */
} Inventory;

/* Checks the file's outline, format and version. `fd` must be seekable, and stays the caller's. */
int inventory_open(int fd, const char *name, Inventory *ret_inventory, Error *error);

/* The same in two steps, for a file that may be of another format. All else is in `head`. */
int inventory_open_unchecked(int fd, const char *name, Inventory *ret_inventory, Error *error);
int inventory_check(const Inventory *inventory, Error *error);

/* `element` is an object, whose members may have any type: read them through field.h. */
typedef void ElementVisitor(const json_t *element, void *context);

/* With a NULL visitor it only checks that each element is well formed. */
int inventory_visit(const Inventory *inventory, Section section, ElementVisitor *visit,
                    void *context, Error *error);

/* Asked before each element is parsed, which is most of the work. */
typedef bool ElementChooser(size_t index, void *context);

/* Visits the chosen elements only, or all if `choose` is NULL. */
int inventory_visit_some(const Inventory *inventory, Section section, ElementChooser *choose,
                         ElementVisitor *visit, void *context, Error *error);

void inventory_close(Inventory *inventory);
#define AUTO_INVENTORY __attribute__((cleanup(inventory_close)))
