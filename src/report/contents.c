#include "report/contents.h"

#include "base/printable.h"
#include "base/text.h"
#include "report/unified.h"
#include "store/json_read.h"
#include "store/objects.h"

enum {
    LARGEST_SHOWN = 64 * 1024
};

/* Returns why it cannot be shown, or NULL. What is no file reads as empty. */
static const char *read_state(Objects *objects, const StateRecord *state, Buffer *out)
{
    Digest digest;
    if (state->type != TYPE_FILE || state->size <= 0)
        return NULL;
    if (state->size > LARGEST_SHOWN)
        return "(too large to show)";
    if (!objects || !state->sha256 || !digest_parse(state->sha256, &digest) ||
        objects_read(objects, &digest, out) < 0)
        return "(the store has no copy)";
    return strlen(buffer_text(out)) < out->length ? "(not text)" : NULL;
}

void describe_contents(const char *store, const ChangeRecord *change, StringList *lines)
{
    AUTO_OBJECTS Objects *objects = NULL;
    objects_open(store, &objects);
    AUTO_BUFFER Buffer before = {0};
    AUTO_BUFFER Buffer after = {0};
    const char *obstacle = read_state(objects, &change->before, &before);
    if (!obstacle)
        obstacle = read_state(objects, &change->after, &after);
    if (obstacle) {
        list_add(lines, obstacle);
        return;
    }
    unified_diff(buffer_text(&before), buffer_text(&after), lines);
    for (size_t i = 0; i < lines->count; i++)
        replace_text(&lines->items[i], printable_copy(lines->items[i]));
}
