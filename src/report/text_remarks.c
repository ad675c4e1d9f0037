#include "report/text_remarks.h"

#include "base/printable.h"
#include "base/text.h"
#include "model/gap.h"
#include "store/json_read.h"

enum {
    MOST_SHOWN = 5,
    MOST_LEFTOVERS = 50,
};

static const char *const gap_advice[GAP_COUNT + 1] = {
    [GAP_UNREADABLE_PROCESS] = "make the program readable to you, or run as a user who can read it",
    [GAP_UNRESOLVED_PATH] = "have the test use a plain path, in directories that you can search",
    [GAP_UNKNOWN_CALL] = "upgrade unscathed, or report the call if this is the newest release",
    [GAP_SECCOMP_LISTENER] = "turn that program's own sandbox off in tests, or leave its test out",
    [GAP_UNSEEN_SOCKET] = "leave that test out; if sock_diag failed, load inet_diag and unix_diag",
    [GAP_LANDLOCK_REFUSED] = "look for a path that changes while it is used, or allow the path",
    [GAP_UNSHADOWED] = "have the test write to a plain file on a writable mount, or use audit",
    [GAP_SHADOW_DIFFERS] = "do not trust what followed that call; check that test under audit",
    [GAP_UNSAVED] = "free space in the store, raise --max-file-size, or make the file readable",
    [GAP_LOST_PRIVILEGE] = "--stub that program, or deny it with exec:NAME",
    [GAP_CACHED_RESULT] = "run it so that it does not read its cache of results",
    [GAP_CUT_SHORT] = "run the suite again, and let it finish",
};

typedef struct {
    Page *page;

    Map seen;
    size_t count;
    size_t most;
} Remarks;

/* Many commands often have the same remark, and the first stands for them all. */
static bool is_shown(Remarks *remarks, const char *text)
{
    const bool shows_all = remarks->page->options->shows_all;
    if (!shows_all && map_put(&remarks->seen, text_key(text), remarks))
        return false;
    return ++remarks->count <= remarks->most || shows_all;
}

static void end_remarks(Remarks *remarks, Section section)
{
    Page *const page = remarks->page;
    map_free(&remarks->seen, NULL);
    if (!page->options->shows_all && remarks->count > remarks->most) {
        buffer_printf(&page->line, "  ... and %zu more under %s", remarks->count - remarks->most,
                      section_names[section]);
        page_end_line(page);
    }
}

void print_gaps(Page *page)
{
    Remarks remarks = {.page = page, .most = MOST_SHOWN};
    FOR_EACH (GapRecord, gap, page->run) {
        AUTO_BUFFER Buffer text = {0};
        append_printable(&text, gap->detail ? gap->detail : "");
        buffer_printf(&text, "%s(%s)", text.length > 0 ? " " : "", gap_names[gap->kind]);
        if (!is_shown(&remarks, buffer_text(&text)))
            continue;
        page_end_line(page);
        buffer_append_text(&page->line, "  ");
        page_append(page, STYLE_WARNING, "gap");
        buffer_printf(&page->line, "   %s", buffer_text(&text));
        page_end_line(page);
        page_command_detail(page, gap->command);
        if (gap_advice[gap->kind])
            page_detail(page, "fix", gap_advice[gap->kind]);
    }
    end_remarks(&remarks, SECTION_GAPS);
}

/* To leave an IPC object behind is itself an escape, unless a rule or the baseline has it. */
static bool is_shown_as_escape(const Findings *shown, const char *target)
{
    if (!after_prefix(target, "system:"))
        return false;
    for (size_t i = 0; i < shown->count; i++)
        if (same_text(shown->items[i]->target, target))
            return true;
    return false;
}

void print_leftovers(Page *page, const Findings *shown)
{
    Remarks remarks = {.page = page, .most = MOST_LEFTOVERS};
    FOR_EACH (LeftoverRecord, leftover, page->run) {
        /* With `--leaks fail` processes are escapes, and with `ignore` nobody wants to know. */
        const bool is_process = after_prefix(leftover->target, "pid:");
        if (is_shown_as_escape(shown, leftover->target) ||
            (is_process && page->run->head.leaks != LEAKS_WARN) ||
            !is_shown(&remarks, leftover->target))
            continue;
        if (remarks.count == 1)
            page_end_line(page);
        buffer_append_text(&page->line, "  ");
        append_target(&page->line, &page->directories, leftover->target);
        buffer_append_text(&page->line, is_process ? "   was still running, and was killed"
                                                   : "   was left behind");
        page_end_line(page);
        AUTO_FREE char *test = printable_copy(leftover->test.name);
        if (test)
            page_detail(page, "test", test);
        page_command_detail(page, leftover->command);
    }
    end_remarks(&remarks, SECTION_LEFTOVERS);
}

void print_notes(Page *page)
{
    Remarks remarks = {.page = page, .most = MOST_SHOWN};
    FOR_EACH (NoteRecord, note, page->run) {
        if (!note->text || !is_shown(&remarks, note->text))
            continue;
        page_heading(page, STYLE_STRONG, "note: ");
        append_printable(&page->line, note->text);
        page_end_line(page);
        page_command_detail(page, note->command);
    }
    end_remarks(&remarks, SECTION_NOTES);
}
