#include "report/text_remarks.h"

#include "base/printable.h"
#include "base/text.h"
#include "model/gap.h"
#include "store/field.h"

enum {
    MOST_SHOWN = 5,
    MOST_LEFTOVERS = 50,
};

static const struct {
    GapKind kind;
    const char *advice;
} gap_advice[] = {
    {GAP_UNREADABLE_PROCESS, "make the program readable to you, or run as a user who can read it"},
    {GAP_UNRESOLVED_PATH, "have the test use a plain path, in directories that you can search"},
    {GAP_UNKNOWN_CALL, "upgrade unscathed, or report the call if this is the newest release"},
    {GAP_SECCOMP_LISTENER, "turn that program's own sandbox off in tests, or leave its test out"},
    {GAP_UNSEEN_SOCKET, "leave that test out; if sock_diag failed, load inet_diag and unix_diag"},
    {GAP_LANDLOCK_REFUSED, "look for a path that changes while it is used, or allow the path"},
    {GAP_UNSHADOWED, "have the test write to a plain file on a writable mount, or use audit"},
    {GAP_SHADOW_DIFFERS, "do not trust what followed that call; check that test under audit"},
    {GAP_UNSAVED, "free space in the store, raise --max-file-size, or make the file readable"},
    {GAP_LOST_PRIVILEGE, "--stub that program, or deny it with exec:NAME"},
    {GAP_CACHED_RESULT, "run it so that it does not read its cache of results"},
};

typedef struct {
    Page *page;
    const Findings *shown; /* for leftovers */
    Map seen;
    size_t count;
    size_t most;
} Remarks;

/* Many commands often have the same remark, and the first stands for them all. */
static bool takes_turn(Remarks *remarks, const char *text)
{
    const bool shows_all = remarks->page->options->shows_all;
    if (!shows_all && map_put(&remarks->seen, text_key(text), remarks))
        return false;
    return ++remarks->count <= remarks->most || shows_all;
}

static int print_remarks(Remarks remarks, Section section, ElementVisitor *print, Error *error)
{
    Page *const page = remarks.page;
    const int result = inventory_visit(page->inventory, section, print, &remarks, error);
    map_free(&remarks.seen, NULL);
    if (!page->options->shows_all && remarks.count > remarks.most) {
        buffer_printf(&page->line, "  ... and %zu more under %s", remarks.count - remarks.most,
                      section_name(section));
        page_end_line(page);
    }
    return result;
}

static void print_gap(const json_t *gap, void *context)
{
    Remarks *const remarks = context;
    Page *const page = remarks->page;
    const char *const kind = field_text(gap, "kind");
    AUTO_FREE char *detail = field_bytes(gap, "detail");
    AUTO_BUFFER Buffer text = {0};
    append_printable(&text, detail ? detail : "");
    buffer_append_text(&text, text.length > 0 ? " (" : "(");
    append_printable(&text, kind ? kind : "unknown");
    buffer_append_byte(&text, ')');
    if (!takes_turn(remarks, buffer_text(&text)))
        return;
    page_end_line(page);
    buffer_append_text(&page->line, "  ");
    page_append(page, STYLE_WARNING, "gap");
    buffer_printf(&page->line, "   %s", buffer_text(&text));
    page_end_line(page);
    page_command_detail(page, field_integer(gap, "command", 0));
    for (size_t i = 0; i < COUNT_OF(gap_advice); i++)
        if (same_optional(kind, gap_name(gap_advice[i].kind)))
            page_detail(page, "fix", gap_advice[i].advice);
}

int print_gaps(Page *page, Error *error)
{
    return print_remarks((Remarks){.page = page, .most = MOST_SHOWN}, SECTION_GAPS, print_gap,
                         error);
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

bool warns_of_leaks(const json_t *head)
{
    const char *const leaks = field_text(head, "leaks");
    return !leaks || same_text(leaks, "warn");
}

static void print_leftover(const json_t *leftover, void *context)
{
    Remarks *const remarks = context;
    Page *const page = remarks->page;
    AUTO_FREE char *target = field_bytes(leftover, "target");
    AUTO_FREE char *bytes = field_bytes(leftover, "test");
    AUTO_FREE char *test = printable_copy(bytes);
    if (!target || is_shown_as_escape(remarks->shown, target) ||
        (after_prefix(target, "pid:") && !warns_of_leaks(page->inventory->head)) ||
        !takes_turn(remarks, target))
        return;
    if (remarks->count == 1)
        page_end_line(page);
    buffer_append_text(&page->line, "  ");
    append_target(&page->line, &page->directories, target);
    buffer_append_text(&page->line, after_prefix(target, "pid:")
                                        ? "   was still running, and was killed"
                                        : "   was left behind");
    page_end_line(page);
    if (test)
        page_detail(page, "test", test);
    page_command_detail(page, field_integer(leftover, "command", 0));
}

int print_leftovers(Page *page, const Findings *shown, Error *error)
{
    return print_remarks((Remarks){.page = page, .shown = shown, .most = MOST_LEFTOVERS},
                         SECTION_LEFTOVERS, print_leftover, error);
}

static void print_note(const json_t *note, void *context)
{
    Remarks *const remarks = context;
    Page *const page = remarks->page;
    AUTO_FREE char *text = field_bytes(note, "text");
    if (!text || !takes_turn(remarks, text))
        return;
    page_heading(page, STYLE_STRONG, "note: ");
    append_printable(&page->line, text);
    page_end_line(page);
    page_command_detail(page, field_integer(note, "command", 0));
}

int print_notes(Page *page, Error *error)
{
    return print_remarks((Remarks){.page = page, .most = MOST_SHOWN}, SECTION_NOTES, print_note,
                         error);
}
