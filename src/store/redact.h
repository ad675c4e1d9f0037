/* Keeps secrets out of records, as far as they can be recognised. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "model/schema.h"

#include <limits.h>

#define REDACTED "[redacted]"

/* A zeroed Redactor knows no values yet. */
typedef struct {
    Map values; /* from their first bytes to a StringList */
    bool is_first_byte[UCHAR_MAX + 1];
    const char *anchors[2]; /* the root and the home, or NULL. Paths keep them. */
} Redactor;

/* By whole words: API_KEY, --auth-token and clientSecret are secrets' names, KEYBOARD is not. */
bool is_secret_name(const char *name, size_t length);

/* Remembers the values of the variables that are named like secrets. */
void redactor_learn(Redactor *redactor, const StringList *environment);

char *redact_text(const Redactor *redactor, const char *text) NEVER_NULL;
void redact_arguments(const Redactor *redactor, const StringList *argv, StringList *redacted);

/* For a path or a target: only known values go. */
char *redact_path(const Redactor *redactor, const char *target) NEVER_NULL;

/* For a record that owns its texts. */
void redact_record(const Redactor *redactor, const Schema *schema, void *record);

void redactor_free(Redactor *redactor);
#define AUTO_REDACTOR __attribute__((cleanup(redactor_free)))
