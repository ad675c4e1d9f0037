#include "report/comparison.h"

#include "base/printable.h"
#include "base/text.h"
#include "store/field.h"

enum {
    MOST_GONE = 10
};

static void describe_escapes(const Baseline *escapes, StringList *lines)
{
    AUTO_FREE const Escape **sorted = baseline_sorted(escapes);
    for (size_t i = 0; sorted[i]; i++) {
        const Escape *const escape = sorted[i];
        AUTO_FREE char *text =
            format_text("%s %s%s%s", escape->appends ? "append" : escape->op, escape->target,
                        escape->test ? " in " : "", escape->test ? escape->test : "");
        list_add_owned(lines, printable_copy(text));
    }
}

void describe_gone(const json_t *head, StringList *lines)
{
    AUTO_BASELINE Baseline gone = {0};
    baseline_add_entries(&gone, json_object_get(head, "gone"));
    describe_escapes(&gone, lines);
}

static void print_lines(Page *page, const char *label, const StringList *lines, size_t most)
{
    const size_t shown = page_shown_count(page, lines->count, most);
    for (size_t i = 0; i < shown; i++)
        page_detail(page, label, lines->items[i]);
    page_rest_detail(page, lines->count - shown, NULL);
}

typedef struct {
    Identities identities;
    Baseline escapes;
    bool is_any_blocked;
} KnownEscapes;

static void collect_known(const json_t *effect, void *context)
{
    KnownEscapes *const known = context;
    if (!field_is_true(effect, "known"))
        return;
    baseline_add_effect(&known->escapes, &known->identities, effect);
    known->is_any_blocked |= same_optional(field_text(effect, "outcome"), "blocked");
}

static void print_known_escapes(Page *page, const KnownEscapes *known)
{
    const size_t count = baseline_count(&known->escapes);
    if (count == 0)
        return;
    buffer_printf(
        &page->line, "unscathed: %zu known escape%s, as in the baseline%s", count, plural(count),
        known->is_any_blocked ? "; audit blocks these too, and arm --check does not" : "");
    page_end_line(page);
    AUTO_LIST StringList lines = {0};
    if (page->options->shows_all)
        describe_escapes(&known->escapes, &lines);
    print_lines(page, "known", &lines, SIZE_MAX);
}

static void print_gone(Page *page)
{
    AUTO_LIST StringList gone = {0};
    describe_gone(page->inventory->head, &gone);
    if (gone.count == 0)
        return;
    buffer_printf(&page->line,
                  "unscathed: %zu known escape%s gone; if all tests ran, renew the baseline with "
                  "'unscathed report --format baseline'",
                  gone.count, gone.count == 1 ? " is" : "s are");
    page_end_line(page);
    print_lines(page, "gone", &gone, MOST_GONE);
}

int print_known(Page *page, Error *error)
{
    const Inventory *const inventory = page->inventory;
    if (!json_object_get(inventory->head, "gone"))
        return 0;
    KnownEscapes known = {0};
    int result = identities_load(&known.identities, inventory, error);
    if (result == 0)
        result = inventory_visit(inventory, SECTION_EFFECTS, collect_known, &known, error);
    if (result == 0) {
        print_known_escapes(page, &known);
        print_gone(page);
    }
    identities_free(&known.identities);
    baseline_free(&known.escapes);
    return result;
}

void print_difference(const Baseline *added, const Baseline *dropped, bool has_color, FILE *out)
{
    AUTO_PAGE Page page = {.options = &(ReportOptions){.has_color = has_color}, .out = out};
    AUTO_LIST StringList fresh = {0};
    AUTO_LIST StringList gone = {0};
    describe_escapes(added, &fresh);
    describe_escapes(dropped, &gone);
    AUTO_FREE char *headline =
        format_text("%zu new escape%s, %zu gone", fresh.count, plural(fresh.count), gone.count);
    page_heading(&page, fresh.count > 0 ? STYLE_BAD : STYLE_GOOD, headline);
    page_end_line(&page);
    print_lines(&page, "new", &fresh, SIZE_MAX);
    print_lines(&page, "gone", &gone, SIZE_MAX);
}
