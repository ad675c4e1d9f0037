#include "report/text_remarks.h"

#include "base/printable.h"
#include "base/text.h"
#include "model/gap.h"

enum {
    MOST_COMMANDS = 50,
    MOST_TESTS = 3,
};

typedef struct {
    bool names_home;
    size_t count;
    StringList tests; /* printable, and at most one more than are shown */
} Stubbed;

typedef struct {
    Map by_words;
    size_t naming_home;
} StubbedCommands;

static void gather(StubbedCommands *all, const CommandRecord *command)
{
    AUTO_BUFFER Buffer words = {0};
    append_shell_words(&words, &command->argv);
    Stubbed *stubbed = map_get(&all->by_words, text_key(buffer_text(&words)));
    if (!stubbed) {
        stubbed = NEW(Stubbed);
        stubbed->names_home = command->mentions_home;
        all->naming_home += stubbed->names_home;
        map_put(&all->by_words, text_key(buffer_text(&words)), stubbed);
    }
    stubbed->count++;
    const char *const test = command->test.name;
    AUTO_BUFFER Buffer name = {0};
    append_printable(&name, test ? test : "");
    if (test && stubbed->tests.count <= MOST_TESTS &&
        !list_contains(&stubbed->tests, buffer_text(&name)))
        list_add(&stubbed->tests, buffer_text(&name));
}

static void print_summary(Page *page, const StubbedCommands *all)
{
    const size_t count = map_count(&all->by_words);
    AUTO_FREE char *text = format_text("%zu command%s stubbed", count, plural(count));
    page_heading(page, STYLE_STRONG, text);
    buffer_append_text(&page->line, "; ");
    AUTO_FREE char *some =
        format_text("%zu name%s the real home", all->naming_home, all->naming_home == 1 ? "s" : "");
    if (all->naming_home > 0)
        page_append(page, STYLE_BAD, some);
    else
        page_append(page, STYLE_GOOD, "none names the real home");
    page_end_line(page);
}

static void print_one(Page *page, const char *words, const Stubbed *stubbed)
{
    buffer_printf(&page->line, "  stubbed   %s", words);
    if (stubbed->count > 1)
        buffer_printf(&page->line, "   (%zu times)", stubbed->count);
    if (stubbed->names_home) {
        buffer_append_text(&page->line, "   ");
        page_append(page, STYLE_BAD, "names the real home");
    }
    page_end_line(page);
    for (size_t i = 0; i < stubbed->tests.count; i++)
        page_detail(page, i < MOST_TESTS ? "test" : "and",
                    i < MOST_TESTS ? stubbed->tests.items[i] : "more tests");
}

/* `*shown` counts the commands printed so far. */
static void print_those(Page *page, const StubbedCommands *all, bool names_home, size_t *shown)
{
    for (MapEntry *entry = map_first(&all->by_words); entry; entry = map_next(entry)) {
        const Stubbed *const stubbed = map_value(entry);
        if (stubbed->names_home == names_home &&
            (*shown < MOST_COMMANDS || page->options->shows_all)) {
            print_one(page, map_key_text(entry), stubbed);
            ++*shown;
        }
    }
}

static void free_stubbed(void *stubbed)
{
    list_free(&((Stubbed *)stubbed)->tests);
    free(stubbed);
}

void print_stubbed(Page *page)
{
    StubbedCommands all = {0};
    FOR_EACH (CommandRecord, command, page->run)
        if (command->outcome == COMMAND_STUBBED)
            gather(&all, command);
    const size_t count = map_count(&all.by_words);
    size_t shown = 0;
    if (count > 0) {
        page_end_line(page);
        print_summary(page, &all);
        print_those(page, &all, true, &shown);
        print_those(page, &all, false, &shown);
    }
    if (shown < count)
        page_line(page, "  ... and %zu more", count - shown);
    map_free(&all.by_words, free_stubbed);
}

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
    if (!page->options->shows_all && remarks->count > remarks->most)
        page_line(page, "  ... and %zu more under %s", remarks->count - remarks->most,
                  section_names[section]);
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
        page_line(page, "   %s", buffer_text(&text));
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
        page_raw_detail(page, "test", leftover->test.name);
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
