/* What would cure many escapes at once: a scratch directory, or a build before the tests. */
#pragma once

#include "analysis/command_tree.h"
#include "analysis/escapes.h"

/* Each part is about new escapes only. */
typedef struct {
    StringList scratch; /* the variables under which escapes lie, and that are not scratch yet */
    StringList found_again; /* those that are, and whose real directory was reached all the same */
    char *builder;          /* a compiler or the like that wrote in the root, or NULL */
} Advice;

/* An excused escape can still be a build's output. */
void advice_gather(Run *run, const CommandTree *commands, Excuse excuse, Advice *advice);

/* Adds a printable sentence for each piece of it. */
void advice_describe(const Advice *advice, StringList *sentences);

void advice_free(Advice *advice);
#define AUTO_ADVICE __attribute__((cleanup(advice_free)))
