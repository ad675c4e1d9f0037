#include "base/pathname.h"
#include "base/text.h"
#include "report/story_version.h"

enum {
    MOST_LISTED_PATHS = 200
};

static void print_heading(Page *page, const Story *story)
{
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &story->landmarks, story->path);
    page_heading(page, STYLE_STRONG, buffer_text(&text));
    buffer_append_text(&page->line, " in the ");
    append_printable(&page->line, story_mode(story));
    buffer_append_text(&page->line, story->id ? " run " : " run");
    append_printable(&page->line, story->id ? story->id : "");
    if (story->attempts->count > 0)
        buffer_append_text(&page->line, ": attempts only, with no saved versions");
    else if (same_text(story_mode(story), "arm"))
        buffer_append_text(&page->line, ": what would have happened");
    else if (story->history->ended == 0)
        buffer_append_text(&page->line, ", which was cut off or is still going");
    page_end_line(page);
}

static void print_attempt(Page *page, const Story *story, const Attempt *attempt)
{
    AUTO_BUFFER Buffer text = {0};
    page_end_line(page);
    buffer_append_text(&page->line, "  ");
    append_target(&text, &story->landmarks, attempt->target);
    page_append(page, STYLE_STRONG, buffer_text(&text));
    AUTO_FREE char *action = format_text("   %s %s", attempt->op, attempt->outcome);
    append_printable(&page->line, action);
    if (attempt->count > 1)
        buffer_printf(&page->line, " (%jd times)", (intmax_t)attempt->count);
    page_end_line(page);
    story_print_culprit(page, attempt->test, attempt->argv);
    buffer_truncate(&text, 0);
    append_printable(&text, attempt->syscall);
    page_detail(page, "call", buffer_text(&text));
}

static bool same_culprit(const Cause *left, const Cause *right)
{
    return left->command == right->command && same_optional(left->test, right->test);
}

static void print_change(Page *page, const Story *story, const Timeline *timeline)
{
    const State *const before = &timeline->versions[0].state;
    const Version *const last = timeline_last(timeline);
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &story->landmarks, timeline->path);
    if (S_ISDIR(before->mode) || S_ISDIR(last->state.mode))
        buffer_append_byte(&text, '/');
    if (S_ISREG(before->mode))
        buffer_printf(&text, "   (had %jd byte%s)", (intmax_t)before->size,
                      plural((uint64_t)before->size));
    page_detail(page,
                last->is_unknown ? "touched" : change_name(state_compare(before, &last->state)),
                buffer_text(&text));
}

/* Neighbours that the same command and test touched last stand under one heading. */
static void print_below(Page *page, const Story *story)
{
    const History *const history = story->history;
    const Cause *culprit = NULL;
    size_t count = 0;
    for (size_t i = 0; i < history->count; i++) {
        const Timeline *const timeline = history->timelines[i];
        if (!path_strictly_below(timeline->path, story->path) || !timeline_may_differ(timeline) ||
            ++count > MOST_LISTED_PATHS)
            continue;
        const Cause *const cause = timeline_last(timeline)->cause;
        if (!culprit || !same_culprit(culprit, cause)) {
            page_end_line(page);
            buffer_append_text(&page->line, "  ");
            page_append(page, STYLE_STRONG, "below it");
            page_end_line(page);
            story_print_culprit(page, cause->test, history_argv(history, cause));
        }
        culprit = cause;
        print_change(page, story, timeline);
    }
    if (count > MOST_LISTED_PATHS)
        buffer_printf(&page->line, "    and %zu more; --json lists them all",
                      count - MOST_LISTED_PATHS);
    else if (count == 0 && !history_find(history, story->path))
        buffer_append_text(&page->line, "\n  all that the run touched below it ended as it began");
    if (page->line.length > 0)
        page_end_line(page);
}

static void print_way_back(Page *page, const Story *story)
{
    page_end_line(page);
    buffer_printf(&page->line, "unscathed: to get it back: %s ", story->restore_command);
    append_shell_word(&page->line, story->path);
    page_end_line(page);
}

void story_write_text(const Story *story, FILE *out)
{
    const ReportOptions options = {.has_color = story->has_color};
    AUTO_PAGE Page page = {.options = &options, .out = out};
    print_heading(&page, story);
    for (size_t i = 0; i < story->attempts->count; i++)
        print_attempt(&page, story, &story->attempts->items[i]);
    if (story->attempts->count > 0)
        return;
    const Timeline *const timeline = history_find(story->history, story->path);
    for (size_t i = 0; timeline && i < timeline->count; i++)
        story_print_version(&page, story, timeline, i);
    print_below(&page, story);
    if (!same_text(story_mode(story), "arm"))
        print_way_back(&page, story);
}
