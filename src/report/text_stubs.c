#include "report/text_stubs.h"

#include "base/text.h"
#include "store/json_read.h"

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
    if (shown < count) {
        buffer_printf(&page->line, "  ... and %zu more", count - shown);
        page_end_line(page);
    }
    map_free(&all.by_words, free_stubbed);
}
