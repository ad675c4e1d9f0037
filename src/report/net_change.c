#include "report/net_change.h"

#include "base/text.h"
#include "store/field.h"

enum {
    SHOWN_DIGITS = 12
};

typedef struct {
    Map by_target;
    size_t count;
} Attachment;

static void append_state(Buffer *out, const json_t *state)
{
    const char *const type = field_text(state, "type");
    const int64_t size = field_integer(state, "size", SIZE_UNKNOWN);
    AUTO_FREE char *target = field_bytes(state, "target");
    if (same_optional(type, "file") && size >= 0) {
        buffer_printf(out, "%lld byte%s", (long long)size, plural((uint64_t)size));
    } else if (target) {
        buffer_append_text(out, "a link to ");
        append_shell_word(out, target);
    } else {
        buffer_append_text(out, "a ");
        append_printable(out, type ? type : "file");
    }
}

static void append_digest(Buffer *out, const json_t *state)
{
    const char *const digest = field_text(state, "sha256");
    if (!digest || field_integer(state, "size", 0) == 0)
        return;
    AUTO_FREE char *start = copy_prefix(digest, strnlen(digest, SHOWN_DIGITS));
    buffer_append_text(out, ", sha256 ");
    append_printable(out, start);
}

static void append_owner(Buffer *out, const json_t *state)
{
    buffer_printf(out, "%lld:%lld", (long long)field_integer(state, "uid", 0),
                  (long long)field_integer(state, "gid", 0));
}

/* Returns whether there was any difference to tell. */
static bool append_access_change(Buffer *out, const json_t *before, const json_t *after)
{
    const size_t start = out->length;
    const char *const old_mode = field_text(before, "mode");
    const char *const new_mode = field_text(after, "mode");
    if (old_mode && new_mode && !same_text(old_mode, new_mode)) {
        buffer_append_text(out, ", mode ");
        append_printable(out, old_mode);
        buffer_append_text(out, " -> ");
        append_printable(out, new_mode);
    }
    if (field_integer(before, "uid", 0) != field_integer(after, "uid", 0) ||
        field_integer(before, "gid", 0) != field_integer(after, "gid", 0)) {
        buffer_append_text(out, ", owner ");
        append_owner(out, before);
        buffer_append_text(out, " -> ");
        append_owner(out, after);
    }
    return out->length > start;
}

void net_change_describe(Buffer *out, const json_t *change)
{
    const json_t *const before = json_object_get(change, "before");
    const json_t *const after = json_object_get(change, "after");
    if (!json_is_object(after)) {
        buffer_append_text(out, "gone, was ");
        append_state(out, before);
    } else if (!json_is_object(before)) {
        buffer_append_text(out, "new, ");
        append_state(out, after);
        append_digest(out, after);
    } else if (same_optional(field_text(change, "change"), "metadata")) {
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

static void attach(const json_t *change, void *context)
{
    Attachment *const attachment = context;
    attachment->count++;
    AUTO_FREE char *path = field_bytes(change, "path");
    Finding *const finding = path ? map_get(&attachment->by_target, text_key(path)) : NULL;
    if (!finding)
        return;
    Buffer text = {0};
    net_change_describe(&text, change);
    replace_text(&finding->net_change, buffer_take(&text));
}

int net_changes_attach(const Inventory *inventory, Findings *findings, size_t *ret_count,
                       Error *error)
{
    Attachment attachment = {0};
    for (size_t i = 0; i < findings->count; i++)
        if (finding_weight(findings->items[i]) == 1)
            map_put(&attachment.by_target, text_key(findings->items[i]->target),
                    findings->items[i]);
    const int result = inventory_visit(inventory, SECTION_CHANGES, attach, &attachment, error);
    map_free(&attachment.by_target, NULL);
    *ret_count = attachment.count;
    return result;
}
