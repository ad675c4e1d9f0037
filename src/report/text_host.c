#include "report/text_host.h"

#include "base/text.h"
#include "store/json_read.h"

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

static void append_arm_state(Buffer *out, const RunHead *head)
{
    const size_t live = head->live.count;
    const size_t kept = head->kept.count;
    if (live > 0)
        buffer_printf(out, "; %zu live target%s reached", live, plural(live));
    if (kept > 0)
        buffer_printf(out, "; %zu file%s kept", kept, plural(kept));
    if (live + kept == 0)
        buffer_append_text(out, "; the host is untouched");
}

void append_host_state(Buffer *out, const RunHead *head, size_t changes)
{
    if (same_optional(head->mode, "arm"))
        append_arm_state(out, head);
    else if (same_optional(head->mode, "watch") && changes > 0)
        buffer_printf(out, "; %zu protected path%s changed for real", changes, plural(changes));
}

static void print_targets(Page *page, const char *label, const StringList *targets)
{
    const size_t shown = page_shown_count(page, targets->count, MOST_LISTED);
    for (size_t i = 0; i < shown; i++) {
        AUTO_BUFFER Buffer text = {0};
        append_target(&text, &page->directories, targets->items[i]);
        page_detail(page, label, buffer_text(&text));
    }
    page_rest_detail(page, targets->count - shown, NULL);
}

void print_live_and_kept(Page *page)
{
    print_targets(page, "live", &page->run->head.live);
    print_targets(page, "kept", &page->run->head.kept);
}

static void print_sentinel(Page *page, const char *variable, const char *state)
{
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

void print_sentinels(Page *page)
{
    FOR_EACH (SentinelRecord, sentinel, page->run) {
        if (sentinel_cursor.position == 1)
            page_end_line(page);
        print_sentinel(page, sentinel->variable, sentinel->state);
    }
}
