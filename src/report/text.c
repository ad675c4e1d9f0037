#include "base/text.h"
#include "analysis/advice.h"
#include "analysis/findings.h"
#include "report/comparison.h"
#include "report/formats.h"
#include "report/input_text.h"
#include "report/net_change.h"
#include "report/text_entry.h"
#include "report/text_inputs.h"
#include "report/text_listing.h"
#include "report/text_remarks.h"

enum {
    MOST_ENTRIES = 20
};

typedef struct {
    size_t escapes;
    size_t gaps;
    size_t notes;
    size_t changes;
    size_t stubbed;
    size_t leaks;
    size_t inputs;
} Counts;

/* What became of the escapes, where one word is true of all that could have done anything. */
static const char *common_outcome(const Findings *findings)
{
    const uint32_t outcomes = findings->outcomes & ~(1U << OUTCOME_FAILED);
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (outcomes == 1U << outcome)
            return outcome_names[outcome];
    return outcomes == 0 ? "attempted" : "found";
}

static void append_suite_ending(Buffer *out, const RunHead *head)
{
    const int64_t code = head->exit.code;
    const int64_t signal = head->exit.signal;
    if (head->timed_out) {
        buffer_append_text(out, "; the suite itself timed out");
    } else if (signal > 0) {
        buffer_append_text(out, "; the suite itself was killed by ");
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
    const RunHead *const head = &page->run->head;
    AUTO_BUFFER Buffer text = {0};
    Style style = STYLE_WARNING;
    if (counts.escapes > 0) {
        style = STYLE_BAD;
        buffer_printf(&text, "%zu escape%s %s", counts.escapes, plural(counts.escapes),
                      common_outcome(findings));
        if (gaps > 0)
            buffer_printf(&text, ", and %zu gap%s", gaps, plural(gaps));
    } else if (gaps > 0) {
        buffer_printf(&text, "no escape seen, but %zu gap%s could hide one", gaps, plural(gaps));
    } else if (head->verdict == VERDICT_CLEAN) {
        style = STYLE_GOOD;
        buffer_append_text(&text, head->gone.items ? "no new escapes" : "no escapes");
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
    const RunHead *const head = &page->run->head;
    AUTO_BUFFER Buffer text = {0};
    append_shell_words(&text, &head->argv);
    if (head->argv.count > 0)
        page_detail(page, "command", buffer_text(&text));
    page_raw_detail(page, "root", page->directories.root);
    page_raw_detail(page, "started", head->started);
    page_raw_detail(page, "run", head->id);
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
        page_line(page, "  ... and %zu more entr%s", more, more == 1 ? "y" : "ies");
    }
}

static bool suggests_a_rule(const Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i]->accepts.count > 0)
            return true;
    return false;
}

static void print_footer(Page *page, const Findings *findings, const RunEscapes *escapes,
                         Counts counts)
{
    const char *const full_report = page->options->shows_all ? NULL : page->options->full_report;
    const bool explains_accept = suggests_a_rule(findings);
    const char *const replay = counts.changes > 0 ? page->options->replay : NULL;
    AUTO_ADVICE Advice advice = {0};
    if (counts.escapes > 0)
        advice_gather(page->run, &page->command_tree, (Excuse){0}, &advice);
    AUTO_LIST StringList tips = {0};
    advice_describe(&advice, &tips);
    if (counts.notes > 0 || explains_accept || tips.count > 0 || replay || full_report)
        page_end_line(page);
    print_known(page, escapes);
    print_notes(page);
    if (explains_accept)
        page_line(page, "unscathed: if one is intended, add its allow line to unscathed.conf");
    for (size_t i = 0; i < tips.count; i++)
        page_line(page, "unscathed: %s", tips.items[i]);
    if (replay) {
        buffer_append_text(&page->line, "unscathed: a file's versions: ");
        append_printable(&page->line, replay);
        page_line(page, " PATH");
    }
    if (full_report) {
        buffer_append_text(&page->line, "unscathed: full inventory: ");
        append_printable(&page->line, full_report);
        page_end_line(page);
    }
}

static Counts count_records(Run *run)
{
    Counts counts = {.gaps = run_count(run, SECTION_GAPS), .notes = run_count(run, SECTION_NOTES)};
    counts.inputs = count_inputs(run);
    FOR_EACH (CommandRecord, command, run)
        counts.stubbed += command->outcome == COMMAND_STUBBED;
    FOR_EACH (LeftoverRecord, leftover, run)
        counts.leaks += run->head.leaks == LEAKS_WARN && after_prefix(leftover->target, "pid:");
    return counts;
}

/* Such a run adds only its notes to COMMAND's output. */
static bool is_uneventful(const RunHead *head, Counts counts)
{
    return head->verdict == VERDICT_CLEAN &&
           counts.stubbed + counts.leaks + counts.inputs + head->live.count + head->kept.count ==
               0 &&
           !head->timed_out;
}

void write_text_report(Run *run, const ReportOptions *options, FILE *out)
{
    AUTO_PAGE Page page = {
        .run = run, .options = options, .directories = run_directories_of(run), .out = out};
    Counts counts = count_records(run);
    const bool is_brief =
        options->ends_a_run && !options->shows_all && is_uneventful(&run->head, counts);
    AUTO_RUN_ESCAPES RunEscapes escapes = {0};
    if (!is_brief || run->head.gone.items)
        run_escapes_load(run, (Excuse){0}, &escapes);
    if (!is_brief || counts.notes > 0)
        command_tree_load(&page.command_tree, run);
    if (is_brief) {
        print_known(&page, &escapes);
        print_notes(&page);
        if (run->head.gone.count + escapes.known_count + counts.notes > 0)
            print_sentinels(&page);
        return;
    }

    AUTO_SUGGESTED_RULES SuggestedRules suggested = {&page.directories, &escapes.identities,
                                                     .run = run};
    const FindingsQuery query = {.directories = &page.directories,
                                 .suggested = &suggested,
                                 .most = options->shows_all ? SIZE_MAX : MOST_ENTRIES};
    AUTO_FINDINGS Findings findings = {0};
    counts.escapes = escapes.new_count;
    if (counts.escapes > 0)
        findings_gather(run, &query, &findings);
    counts.changes = net_changes_attach(run, &findings);
    if (run->has_failed)
        return;
    print_headline(&page, &findings, counts);
    if (!options->ends_a_run)
        print_run(&page);
    print_entries(&page, &findings);
    print_gaps(&page);
    print_leftovers(&page, &findings);
    print_inputs(&page);
    print_stubbed(&page);
    print_sentinels(&page);
    if (options->shows_all)
        print_listing(&page);
    print_footer(&page, &findings, &escapes, counts);
}
