/*
 * The parts of a file's name whose form shows that they were generated. A "pattern" is a name with
 * an asterisk for each such part. A "glob" is what fnmatch reads.
 */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

enum {
    MASKED = '/' /* which is in no name */
};

typedef struct {
    time_t now;
    pid_t pids[5]; /* of the thread that made the name, its process and those above; or 0 */
} NameClues;

/* Overwrites each UUID and hash in a name with MASKED. */
void mask_hashes(char *name);

/* The same for the date of `now`, with any time that follows it. */
void mask_times(char *name, time_t now);

/* The same for the clues' pids. */
void mask_pids(char *name, const NameClues *clues);

/* All of those, and also long numbers, and the host's name beside any of those. */
void mask_formed_parts(char *name, const NameClues *clues);

/* Returns where this machine's name, with or without its domain, is a word of `name`; or NULL. */
const char *find_host_name(const char *name, size_t *ret_length);

/* Returns NULL if nothing is masked. Parts with only punctuation between them are one. */
char *pattern_of_masked(const char *name);

/* Whether a pattern fixes more than an extension. */
bool has_fixed_stem(const char *pattern);

/* How much tells against a word that somebody chose. Plain words have 0 or 1. */
size_t count_oddities(const char *text, size_t length);

void append_glob_literal(Buffer *out, const char *text, size_t length);

/* Appends the narrowest glob that other generated parts like this one will match too. */
void append_glob_of_form(Buffer *out, const char *part, size_t length);
