#include "report/text_host.h"

#include "base/text.h"
#include "store/field.h"

enum {
    MOST_LISTED = 10
};

static const struct {
    const char *state;
    Style style;
    const char *meaning;
} sentinel_states[] = {
    {"intact", STYLE_GOOD, ""},
    {"attempted", STYLE_WARNING, " (a change to it was tried, and did not happen)"},
    {"changed", STYLE_BAD, " (it no longer holds what it did)"},
    {"missing", STYLE_BAD, " (the directory itself is gone)"},
    {"foreign", STYLE_BAD, " (something else has taken its place)"},
};

typedef struct {
    Page *page;
    size_t count;
} SentinelLines;

static size_t count_of(const json_t *head, const char *key)
{
    return json_array_size(json_object_get(head, key));
}

bool has_left_the_arm(const json_t *head)
{
    return count_of(head, "live") + count_of(head, "kept") > 0;
}

static void append_arm_state(Buffer *out, const json_t *head)
{
    const size_t live = count_of(head, "live");
    const size_t kept = count_of(head, "kept");
    if (live > 0)
        buffer_printf(out, "; %zu live target%s reached", live, plural(live));
    if (kept > 0)
        buffer_printf(out, "; %zu file%s kept", kept, plural(kept));
    if (live + kept == 0)
        buffer_append_text(out, "; the host is untouched");
}

void append_host_state(Buffer *out, const json_t *head, size_t changes)
{
    const char *const mode = field_text(head, "mode");
    if (same_optional(mode, "arm"))
        append_arm_state(out, head);
    else if (same_optional(mode, "watch") && changes > 0)
        buffer_printf(out, "; %zu protected path%s changed for real", changes, plural(changes));
}

static void print_targets(Page *page, const char *key)
{
    AUTO_LIST StringList targets = {0};
    field_list(page->inventory->head, key, &targets);
    const size_t shown = page_shown_count(page, targets.count, MOST_LISTED);
    for (size_t i = 0; i < shown; i++) {
        AUTO_BUFFER Buffer text = {0};
        append_target(&text, &page->directories, targets.items[i]);
        page_detail(page, key, buffer_text(&text));
    }
    page_rest_detail(page, targets.count - shown, NULL);
}

void print_live_and_kept(Page *page)
{
    print_targets(page, "live");
    print_targets(page, "kept");
}

static void print_sentinel(const json_t *sentinel, void *context)
{
    SentinelLines *const lines = context;
    Page *const page = lines->page;
    const char *const variable = field_text(sentinel, "variable");
    const char *const state = field_text(sentinel, "state");
    if (lines->count++ == 0)
        page_end_line(page);
    buffer_append_text(&page->line, "unscathed: sentinel ");
    append_printable(&page->line, variable ? variable : "unknown");
    buffer_append_text(&page->line, ": ");
    size_t row = 0;
    while (row < COUNT_OF(sentinel_states) && !same_optional(state, sentinel_states[row].state))
        row++;
    if (row < COUNT_OF(sentinel_states)) {
        page_append(page, sentinel_states[row].style, sentinel_states[row].state);
        buffer_append_text(&page->line, sentinel_states[row].meaning);
    } else {
        append_printable(&page->line, state ? state : "unknown");
    }
    page_end_line(page);
}

int print_sentinels(Page *page, Error *error)
{
    return inventory_visit(page->inventory, SECTION_SENTINELS, print_sentinel,
                           &(SentinelLines){.page = page}, error);
}
