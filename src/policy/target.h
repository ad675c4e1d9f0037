/* How sockets, processes and system-wide changes are spelled in rules. */
#pragma once

#include "model/effect.h"
#include "policy/pattern.h"

/* The kind of target that a user's text names: TARGET_FILE unless it starts with a scheme. */
TargetKind target_kind_of(const char *text);

/*
 * Adds the patterns, for fnmatch, that `text` stands for, spelled the way effects spell their
 * targets. There can be several: localhost has two addresses.
 */
int target_parse(const char *text, Anchor anchor, StringList *globs, Error *error);

/* Refuses a text such as localhost:5432, which lacks a scheme and would pass for a path. */
int target_check_is_path(const char *text, Error *error);
