/* A summary's escapes in words, one at a time: new ones first, and of those the most destructive.
 */
#pragma once

#include "analysis/suggested_rules.h"
#include "report/description.h"
#include "report/summary.h"

/* Set `summary` and perhaps the `rank` to start at, and zero the rest. */
typedef struct {
    const Summary *summary;
    Rank rank;
    size_t part;
    Cursor cursor;
    SuggestedRules suggested;

    /* The current escape. */
    const EffectRecord *effect;
    Description description;
    char *file; /* the source's or else the test's, relative to the root; not printable */
    int64_t line;
} EscapeText;

/* Returns false past the last. */
bool escape_text_next(EscapeText *text);

void escape_text_free(EscapeText *text);
#define AUTO_ESCAPE_TEXT __attribute__((cleanup(escape_text_free)))
