#include "report/text_inputs.h"

#include "base/tally.h"
#include "base/text.h"
#include "report/input_text.h"

enum {
    MOST_ENTRIES = 20,
    MOST_TESTS = 3,
};

typedef struct {
    char *happened;
    bool is_probe; /* and so anything else that happened says more */
    char *made_by;
    char *source; /* these two are the first test's */
    char *command;
    Tally tests;
    StringList shown_tests;
} Entry;

static void free_entry(void *value)
{
    Entry *const entry = value;
    free(entry->happened);
    free(entry->made_by);
    free(entry->source);
    free(entry->command);
    tally_free(&entry->tests);
    list_free(&entry->shown_tests);
    free(entry);
}

static void add_input(const Page *page, Map *entries, const InputText *text)
{
    Entry *entry = map_get(entries, text_key(text->description.target));
    if (!entry) {
        entry = NEW(Entry);
        *entry = (Entry){.is_probe = true,
                         .source = copy_optional(text->description.source),
                         .command = copy_optional(text->description.command)};
        map_put(entries, text_key(text->description.target), entry);
    }
    if (entry->is_probe) {
        replace_text(&entry->happened, copy_text(text->description.happened));
        entry->is_probe = text->input->access == ACCESS_PROBE;
    }
    if (!entry->made_by)
        entry->made_by = copy_optional(text->description.made_by);
    const char *const test = text->description.test ? text->description.test : "(outside any test)";
    if (tally_add(&entry->tests, text_key(test)) &&
        entry->shown_tests.count < page_shown_count(page, SIZE_MAX, MOST_TESTS))
        list_add(&entry->shown_tests, test);
}

static void print_one(Page *page, const char *target, const Entry *entry)
{
    page_end_line(page);
    buffer_append_text(&page->line, "  ");
    page_append(page, STYLE_STRONG, target);
    page_line(page, "   %s%s", entry->happened, entry->made_by ? ", and another test made it" : "");
    if (entry->made_by)
        page_detail(page, "made by", entry->made_by);
    for (size_t i = 0; i < entry->shown_tests.count; i++) {
        page_detail(page, "test", entry->shown_tests.items[i]);
        if (i == 0 && entry->command)
            page_detail(page, "by", entry->command);
        if (i == 0 && entry->source)
            page_detail(page, "at", entry->source);
    }
    page_rest_detail(page, entry->tests.count - entry->shown_tests.count, "test");
}

void print_inputs(Page *page)
{
    Map entries = {0};
    Tally targets = {0};
    const size_t most = page_shown_count(page, SIZE_MAX, MOST_ENTRIES);
    AUTO_INPUT_TEXT InputText text = {page->run, &page->directories,
                                      .command_tree = &page->command_tree};
    while (input_text_next(&text))
        if (tally_place(&targets, text_key(text.description.target)) < most)
            add_input(page, &entries, &text);
    if (targets.count > 0) {
        AUTO_FREE char *heading =
            format_text("the tests depend on %zu path%s", targets.count, plural(targets.count));
        page_end_line(page);
        page_heading(page, STYLE_WARNING, heading);
        page_line(page, " that another machine or another order would change");
    }
    for (const MapEntry *entry = map_first(&entries); entry; entry = map_next(entry))
        print_one(page, map_key_text(entry), map_value(entry));
    if (targets.count > most)
        page_line(page, "  ... and %zu more under inputs", targets.count - most);
    map_free(&entries, free_entry);
    tally_free(&targets);
}
