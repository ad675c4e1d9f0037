/* What the writer and the reader of an inventory agree on. */
#pragma once

#include <time.h>

#define INVENTORY_FORMAT "unscathed-inventory"

enum {
    INVENTORY_VERSION = 1
};

/* The arrays that can be of any length. */
typedef enum {
    SECTION_COMMANDS,
    SECTION_EFFECTS,
    SECTION_CHANGES,
    SECTION_SENTINELS,
    SECTION_LEFTOVERS,
    SECTION_GAPS,
    SECTION_NOTES,
    SECTION_COUNT,
} Section;

static inline const char *section_name(Section section)
{
    static const char *const names[SECTION_COUNT] = {
        [SECTION_COMMANDS] = "commands",   [SECTION_EFFECTS] = "effects",
        [SECTION_CHANGES] = "changes",     [SECTION_SENTINELS] = "sentinels",
        [SECTION_LEFTOVERS] = "leftovers", [SECTION_GAPS] = "gaps",
        [SECTION_NOTES] = "notes",
    };
    return names[section];
}

typedef struct {
    char text[32];
} UtcText;

/* The form of "started", in a survey too. */
static inline UtcText utc_text(time_t time)
{
    struct tm parts = {0};
    UtcText utc = {0};
    gmtime_r(&time, &parts);
    strftime(utc.text, sizeof utc.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return utc;
}
