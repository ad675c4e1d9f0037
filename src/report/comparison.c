#include "report/comparison.h"

#include "base/printable.h"
#include "base/text.h"
#include "store/json_read.h"

enum {
    MOST_GONE = 10
};

static char *describe_escape(const Escape *escape)
{
    const char *const op = escape->truncates ? "overwrite" : op_names[escape->op];
    AUTO_FREE char *text =
        format_text("%s %s%s%s", escape->appends ? "append" : op, escape->target,
                    escape->test ? " in " : "", escape->test ? escape->test : "");
    return printable_copy(text);
}

void describe_escapes(const Escapes *escapes, StringList *lines)
{
    for (size_t i = 0; i < escapes->count; i++)
        list_add_owned(lines, describe_escape(&escapes->items[i]));
}

static void print_escape(Page *page, const char *label, const Escape *escape)
{
    AUTO_FREE char *text = describe_escape(escape);
    page_detail(page, label, text);
}

static void print_escapes(Page *page, const char *label, const Escapes *escapes, size_t most)
{
    const size_t shown = page_shown_count(page, escapes->count, most);
    for (size_t i = 0; i < shown; i++)
        print_escape(page, label, &escapes->items[i]);
    page_rest_detail(page, escapes->count - shown, NULL);
}

static void print_known_escapes(Page *page, const RunEscapes *escapes)
{
    page_line(page, "unscathed: %zu known escape%s, as in the baseline%s", escapes->known_count,
              plural(escapes->known_count),
              escapes->is_any_known_blocked ? "; audit blocks these too, and arm --check does not"
                                            : "");
    for (Rank rank = FIRST_KNOWN_RANK; page->options->shows_all && rank < RANK_COUNT; rank++) {
        AUTO_CURSOR Cursor cursor = {.run = page->run, .section = SECTION_EFFECTS};
        for (const EffectRecord *effect; (effect = next_of_rank(&cursor, escapes, rank));) {
            AUTO_ESCAPE Escape escape = escape_of(&escapes->identities, effect);
            print_escape(page, "known", &escape);
        }
    }
}

/* A test that makes a file only where it is missing has not been fixed by a home that has it. */
static bool adds_to_home(const Escapes *escapes)
{
    for (size_t i = 0; i < escapes->count; i++)
        if (op_can_add_name(escapes->items[i].op) && after_prefix(escapes->items[i].target, "~/"))
            return true;
    return false;
}

void print_known(Page *page, const RunEscapes *escapes)
{
    const Escapes *const gone = &page->run->head.gone;
    if (escapes->known_count > 0)
        print_known_escapes(page, escapes);
    if (gone->count > 0) {
        page_line(page,
                  "unscathed: %zu known escape%s gone; if all tests ran%s, renew the baseline "
                  "with 'unscathed report --format baseline'",
                  gone->count, gone->count == 1 ? " is" : "s are",
                  adds_to_home(gone) ? ", and in an empty home" : "");
        print_escapes(page, "gone", gone, MOST_GONE);
    }
    if (page->run->head.has_loose_baseline) {
        page_heading(page, STYLE_STRONG, "note: ");
        page_line(page,
                  "the baseline is from an earlier release, in which an append excuses an "
                  "overwrite, and one file or test can excuse another; recording it again with "
                  "'unscathed report --format baseline' would tighten it");
    }
}

void print_difference(const Escapes *added, const Escapes *dropped, bool has_color, FILE *out)
{
    AUTO_PAGE Page page = {.options = &(ReportOptions){.has_color = has_color}, .out = out};
    AUTO_FREE char *headline = format_text("%zu new escape%s, %zu gone", added->count,
                                           plural(added->count), dropped->count);
    page_heading(&page, added->count > 0 ? STYLE_BAD : STYLE_GOOD, headline);
    page_end_line(&page);
    print_escapes(&page, "new", added, SIZE_MAX);
    print_escapes(&page, "gone", dropped, SIZE_MAX);
}
