/* Looking at text, and showing other people's text safely. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline bool same_text(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

/* Like `same_text`, where either may be NULL. */
bool same_optional(const char *left, const char *right);

/* Returns what follows `prefix` in `text`, or NULL if it does not start with it. */
const char *after_prefix(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* Whether `word` is one of the space-separated `words`. */
bool is_one_of(const char *word, const char *words);

/* The same for globs. */
bool matches_one_of(const char *word, const char *globs);

/* Returns the length of the valid UTF-8 character at `text`, or 0 if there is none. */
size_t utf8_decode(const char *text, uint32_t *ret_code_point);
bool is_utf8(const char *text);

/* Text in units of 1 byte (Latin-1), 2 (UTF-16) or 4 (UTF-32). */
typedef struct {
    size_t width;
    bool is_big_endian;
} Encoding;

/* Returns false if the text is invalid. iconv would need modules that a static program lacks. */
bool append_as_utf8(Buffer *out, const void *units, size_t size, Encoding encoding);

/* Appends `text` with all that a terminal would act on, and all invalid UTF-8, spelled out. */
void append_printable(Buffer *out, const char *text);

/* Prints the error on standard error, printably, and returns EXIT_OWN_ERROR. */
int error_print(const Error *error);

/* Appends text that a shell reads back as exactly this word, or these words. It is printable. */
void append_shell_word(Buffer *out, const char *word);
void append_shell_words(Buffer *out, const StringList *words);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Finds the known word that a mistyped one most likely meant. `best` stays NULL if none is near. */
typedef struct {
    const char *typed;
    const char *best;
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);
