#include "report/net_change.h"

#include "base/text.h"
#include "store/json_read.h"

enum {
    SHOWN_DIGITS = 12
};

static void append_state(Buffer *out, const StateRecord *state)
{
    if (state->type == TYPE_FILE && state->size >= 0) {
        buffer_printf(out, "%lld byte%s", (long long)state->size, plural((uint64_t)state->size));
    } else if (state->target) {
        buffer_append_text(out, "a link to ");
        append_shell_word(out, state->target);
    } else {
        buffer_printf(out, "a %s",
                      file_type_names[state->type == TYPE_NONE ? TYPE_FILE : state->type]);
    }
}

static void append_digest(Buffer *out, const StateRecord *state)
{
    if (!state->sha256 || state->size <= 0)
        return;
    AUTO_FREE char *start = copy_prefix(state->sha256, strnlen(state->sha256, SHOWN_DIGITS));
    buffer_append_text(out, ", sha256 ");
    append_printable(out, start);
}

/* Returns whether there was any difference to tell. */
static bool append_access_change(Buffer *out, const StateRecord *before, const StateRecord *after)
{
    const size_t start = out->length;
    if (before->mode && after->mode && !same_text(before->mode, after->mode)) {
        buffer_append_text(out, ", mode ");
        append_printable(out, before->mode);
        buffer_append_text(out, " -> ");
        append_printable(out, after->mode);
    }
    if (before->owner != after->owner || before->group != after->group)
        buffer_printf(out, ", owner %jd:%jd -> %jd:%jd", before->owner, before->group, after->owner,
                      after->group);
    return out->length > start;
}

void net_change_describe(Buffer *out, const ChangeRecord *change)
{
    const StateRecord *const before = &change->before;
    const StateRecord *const after = &change->after;
    if (after->type == TYPE_NONE) {
        buffer_append_text(out, "gone, was ");
        append_state(out, before);
    } else if (before->type == TYPE_NONE) {
        buffer_append_text(out, "new, ");
        append_state(out, after);
        append_digest(out, after);
    } else if (change->change == CHANGE_METADATA) {
        buffer_append_text(out, "same contents");
        if (!append_access_change(out, before, after))
            buffer_append_text(out, ", other times or attributes");
    } else {
        append_state(out, before);
        buffer_append_text(out, " -> ");
        append_state(out, after);
        append_digest(out, after);
        append_access_change(out, before, after);
    }
}

size_t net_changes_attach(Run *run, Findings *findings)
{
    Map by_target = {0};
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (finding_weight(findings->items[i]) == 1)
            map_put(&by_target, text_key(findings->items[i]->target), findings->items[i]);
    FOR_EACH (ChangeRecord, change, run) {
        Finding *const finding = map_get(&by_target, text_key(change->path));
        Buffer text = {0};
        count++;
        if (!finding)
            continue;
        net_change_describe(&text, change);
        replace_text(&finding->net_change, buffer_take(&text));
    }
    map_free(&by_target, NULL);
    return count;
}
