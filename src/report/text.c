#include "base/text.h"
#include "analysis/gather.h"
#include "report/comparison.h"
#include "report/formats.h"
#include "report/net_change.h"
#include "report/text_entry.h"
#include "report/text_host.h"
#include "report/text_listing.h"
#include "report/text_remarks.h"
#include "report/text_stubs.h"
#include "store/field.h"

enum {
    MOST_ENTRIES = 20
};

typedef struct {
    size_t gaps;
    size_t notes;
    size_t changes;
    size_t stubbed;
    size_t leaks;
} Counts;

static bool is_clean(const Inventory *inventory)
{
    return same_optional(field_text(inventory->head, "verdict"), "clean");
}

/* What became of the escapes, where one word is true of all that could have done anything. */
static const char *common_outcome(const Findings *findings)
{
    const uint32_t outcomes = findings->outcomes & ~(1U << OUTCOME_FAILED);
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (outcomes == 1U << outcome)
            return outcome_name(outcome);
    return outcomes == 0 ? "attempted" : "found";
}

static void append_escape_count(Buffer *out, const Findings *findings)
{
    buffer_printf(out, "%zu escape%s %s", findings->total, plural(findings->total),
                  common_outcome(findings));
    if (findings->target_count > findings->total)
        buffer_printf(out, " (%zu targets)", findings->target_count);
}

static void append_suite_ending(Buffer *out, const json_t *head)
{
    const json_t *const ending = json_object_get(head, "exit");
    const int64_t code = field_integer(ending, "code", -1);
    const int64_t signal = field_integer(ending, "signal", 0);
    if (field_is_true(head, "timed_out")) {
        buffer_append_text(out, "; the suite itself timed out");
    } else if (signal > 0) {
        buffer_append_text(out, "; the suite itself was ended by ");
        append_signal_name(out, signal);
    } else if (code > 0) {
        buffer_printf(out, "; the suite itself failed with status %lld", (long long)code);
    } else if (code == 0) {
        buffer_append_text(out, "; the suite itself passed");
    }
}

static void print_headline(Page *page, const Findings *findings, Counts counts)
{
    const size_t gaps = counts.gaps;
    const json_t *const head = page->inventory->head;
    AUTO_BUFFER Buffer text = {0};
    Style style = STYLE_WARNING;
    if (findings->count > 0) {
        style = STYLE_BAD;
        append_escape_count(&text, findings);
        if (gaps > 0)
            buffer_printf(&text, ", and %zu gap%s", gaps, plural(gaps));
    } else if (gaps > 0) {
        buffer_printf(&text, "no escape seen, but %zu gap%s could hide one", gaps, plural(gaps));
    } else if (is_clean(page->inventory)) {
        style = STYLE_GOOD;
        buffer_append_text(&text, json_object_get(head, "gone") ? "no new escapes" : "no escapes");
    } else {
        buffer_append_text(&text, "no escape is listed, but the verdict is not 'clean'");
    }
    page_heading(page, style, buffer_text(&text));
    if (counts.leaks > 0)
        buffer_printf(&page->line, "; %zu process%s outlived the suite", counts.leaks,
                      counts.leaks == 1 ? "" : "es");
    append_host_state(&page->line, head, counts.changes);
    append_suite_ending(&page->line, head);
    page_end_line(page);
    print_live_and_kept(page);
}

/* A report that is asked for later has to say which run it is about. */
static void print_run(Page *page)
{
    const json_t *const head = page->inventory->head;
    AUTO_LIST StringList argv = {0};
    field_list(head, "argv", &argv);
    AUTO_BUFFER Buffer text = {0};
    append_shell_words(&text, &argv);
    if (argv.count > 0)
        page_detail(page, "command", buffer_text(&text));
    const struct {
        const char *label;
        const char *value;
    } rows[] = {
        {"root", page->directories.root},
        {"started", field_text(head, "started")},
        {"run", field_text(head, "id")},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!rows[i].value)
            continue;
        buffer_truncate(&text, 0);
        append_printable(&text, rows[i].value);
        page_detail(page, rows[i].label, buffer_text(&text));
    }
}

static void print_entries(Page *page, const Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        page_end_line(page);
        print_entry(page, findings->items[i]);
    }
    const size_t more = findings->total - findings->count;
    if (more > 0) {
        page_end_line(page);
        buffer_printf(&page->line, "  ... and %zu more escape%s", more, plural(more));
        page_end_line(page);
    }
}

static bool suggests_a_rule(const Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i]->accept && !findings->items[i]->denial)
            return true;
    return false;
}

static int print_footer(Page *page, const Findings *findings, Counts counts, Error *error)
{
    const char *const full_report = page->options->shows_all ? NULL : page->options->full_report;
    const bool explains_accept = suggests_a_rule(findings);
    const char *const replay = counts.changes > 0 ? page->options->replay : NULL;
    if (counts.notes > 0 || explains_accept || replay || full_report)
        page_end_line(page);
    if (print_known(page, error) < 0 || print_notes(page, error) < 0)
        return -1;
    if (explains_accept) {
        buffer_append_text(&page->line,
                           "unscathed: if one is intended, add its allow line to unscathed.conf");
        page_end_line(page);
    }
    if (replay) {
        buffer_append_text(&page->line, "unscathed: a file's story: ");
        append_printable(&page->line, replay);
        buffer_append_text(&page->line, " PATH");
        page_end_line(page);
    }
    if (full_report) {
        buffer_append_text(&page->line, "unscathed: full inventory: ");
        append_printable(&page->line, full_report);
        page_end_line(page);
    }
    return 0;
}

static int print_report(Page *page, const Findings *findings, Counts counts, Error *error)
{
    const ReportOptions *const options = page->options;
    print_headline(page, findings, counts);
    if (!options->ends_a_run)
        print_run(page);
    print_entries(page, findings);
    if (print_gaps(page, error) < 0 || print_leftovers(page, findings, error) < 0 ||
        print_stubbed(page, error) < 0 || print_sentinels(page, error) < 0 ||
        (options->shows_all && print_listing(page, error) < 0))
        return -1;
    return print_footer(page, findings, counts, error);
}

static void count_element(const json_t *element, void *count)
{
    (void)element;
    ++*(size_t *)count;
}

static void count_stubbed(const json_t *command, void *count)
{
    *(size_t *)count += same_optional(field_text(command, "outcome"), "stubbed");
}

static void count_process(const json_t *leftover, void *count)
{
    const char *const target = field_text(leftover, "target");
    *(size_t *)count += target && after_prefix(target, "pid:");
}

/* Such a run adds only its notes to COMMAND's output. */
static bool is_uneventful(const Inventory *inventory, Counts counts)
{
    return is_clean(inventory) && counts.stubbed == 0 && counts.leaks == 0 &&
           !has_left_the_arm(inventory->head) && !field_is_true(inventory->head, "timed_out");
}

int write_text_report(const Inventory *inventory, const ReportOptions *options, FILE *out,
                      Error *error)
{
    AUTO_PAGE Page page = {
        .inventory = inventory,
        .options = options,
        .directories = run_directories_read(inventory->head),
        .out = out,
    };
    Counts counts = {0};
    if (command_tree_load(&page.command_tree, inventory, error) < 0 ||
        (warns_of_leaks(inventory->head) &&
         inventory_visit(inventory, SECTION_LEFTOVERS, count_process, &counts.leaks, error) < 0) ||
        inventory_visit(inventory, SECTION_COMMANDS, count_stubbed, &counts.stubbed, error) < 0)
        return -1;
    if (options->ends_a_run && !options->shows_all && is_uneventful(inventory, counts))
        return print_known(&page, error) < 0 || print_notes(&page, error) < 0
                   ? -1
                   : print_sentinels(&page, error);
    const FindingsQuery query = {.directories = &page.directories,
                                 .most = options->shows_all ? SIZE_MAX : MOST_ENTRIES};
    AUTO_FINDINGS Findings findings = {0};
    if (run_directories_load_sentinels(&page.directories, inventory, error) < 0 ||
        findings_gather(inventory, &query, &findings, error) < 0 ||
        net_changes_attach(inventory, &findings, &counts.changes, error) < 0 ||
        inventory_visit(inventory, SECTION_GAPS, count_element, &counts.gaps, error) < 0 ||
        inventory_visit(inventory, SECTION_NOTES, count_element, &counts.notes, error) < 0)
        return -1;
    return print_report(&page, &findings, counts, error);
}
