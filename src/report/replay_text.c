#include "base/pathname.h"
#include "base/text.h"
#include "report/replay_version.h"

enum {
    MOST_LISTED_PATHS = 200
};

static void print_heading(Page *page, const Replay *replay)
{
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &replay->directories, replay->path);
    page_heading(page, STYLE_STRONG, buffer_text(&text));
    buffer_append_text(&page->line, " in the ");
    append_printable(&page->line, replay_mode(replay));
    buffer_append_text(&page->line, replay->id ? " run " : " run");
    append_printable(&page->line, replay->id ? replay->id : "");
    if (replay->attempts->effects.count > 0)
        buffer_append_text(&page->line, ": attempts only, with no saved versions");
    else if (same_text(replay_mode(replay), "arm"))
        buffer_append_text(&page->line, ": what would have happened");
    else if (replay->history->ended == 0)
        buffer_append_text(&page->line, ", which was cut off or is still going");
    page_end_line(page);
}

static void print_attempt(Page *page, const Replay *replay, const EffectRecord *attempt)
{
    AUTO_BUFFER Buffer text = {0};
    page_end_line(page);
    buffer_append_text(&page->line, "  ");
    append_target(&text, &replay->directories, target_path(attempt->target));
    page_append(page, STYLE_STRONG, buffer_text(&text));
    buffer_printf(&page->line, "   %s %s", op_names[attempt->op], outcome_names[attempt->outcome]);
    if (attempt->count > 1)
        buffer_printf(&page->line, " (%jd times)", (intmax_t)attempt->count);
    page_end_line(page);
    replay_print_culprit(page, attempt->test.name, attempt_argv(replay->attempts, attempt));
    page_raw_detail(page, "call", attempt->syscall ? attempt->syscall : "unknown");
}

static bool same_culprit(const Cause *left, const Cause *right)
{
    return left->command == right->command && same_optional(left->test, right->test);
}

static void print_change(Page *page, const Replay *replay, const Timeline *timeline)
{
    const State *const before = &timeline->versions[0].state;
    const Version *const last = timeline_last(timeline);
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &replay->directories, timeline->path);
    if (S_ISDIR(before->mode) || S_ISDIR(last->state.mode))
        buffer_append_byte(&text, '/');
    if (S_ISREG(before->mode))
        buffer_printf(&text, "   (had %jd byte%s)", (intmax_t)before->size,
                      plural((uint64_t)before->size));
    page_detail(page,
                last->is_unknown ? "touched" : change_names[state_compare(before, &last->state)],
                buffer_text(&text));
}

/* Neighbours that the same command and test touched last stand under one heading. */
static void print_below(Page *page, const Replay *replay)
{
    const History *const history = replay->history;
    const Cause *culprit = NULL;
    size_t count = 0;
    for (size_t i = 0; i < history->count; i++) {
        const Timeline *const timeline = history->timelines[i];
        if (!path_strictly_below(timeline->path, replay->path) || !timeline_may_differ(timeline) ||
            ++count > MOST_LISTED_PATHS)
            continue;
        const Cause *const cause = timeline_last(timeline)->cause;
        if (!culprit || !same_culprit(culprit, cause)) {
            page_end_line(page);
            buffer_append_text(&page->line, "  ");
            page_append(page, STYLE_STRONG, "below it");
            page_end_line(page);
            replay_print_culprit(page, cause->test, history_argv(history, cause));
        }
        culprit = cause;
        print_change(page, replay, timeline);
    }
    if (count > MOST_LISTED_PATHS)
        buffer_printf(&page->line, "    and %zu more; --json lists them all",
                      count - MOST_LISTED_PATHS);
    else if (count == 0 && !history_find(history, replay->path))
        buffer_append_text(&page->line, "\n  all that the run touched below it ended as it began");
    if (page->line.length > 0)
        page_end_line(page);
}

static void print_way_back(Page *page, const Replay *replay)
{
    page_end_line(page);
    buffer_printf(&page->line, "unscathed: to get it back: %s ", replay->restore_command);
    append_shell_word(&page->line, replay->path);
    page_end_line(page);
}

void replay_write_text(const Replay *replay, FILE *out)
{
    const ReportOptions options = {.has_color = replay->has_color};
    AUTO_PAGE Page page = {.options = &options, .out = out};
    print_heading(&page, replay);
    for (size_t i = 0; i < replay->attempts->effects.count; i++)
        print_attempt(&page, replay, &replay->attempts->effects.items[i]);
    if (replay->attempts->effects.count > 0)
        return;
    const Timeline *const timeline = history_find(replay->history, replay->path);
    for (size_t i = 0; timeline && i < timeline->count; i++)
        replay_print_version(&page, replay, timeline, i);
    print_below(&page, replay);
    if (!same_text(replay_mode(replay), "arm"))
        print_way_back(&page, replay);
}
