/* A survey as text: the dangerous tests, then the mutants that were not killed. */
#include "base/text.h"
#include "report/formats.h"
#include "report/survey_dangers.h"
#include "report/survey_harm.h"
#include "store/field.h"
#include "store/survey_file.h"

enum {
    MOST_ROWS = 40,
    MOST_REMARKS = 10,
};

static void print_headline(Page *page, const SurveyTotals *totals)
{
    AUTO_BUFFER Buffer text = {0};
    if (totals->dangerous > 0)
        buffer_printf(&text, "%zu of %zu mutant%s let an escape loose", totals->dangerous,
                      totals->mutants, plural(totals->mutants));
    else if (totals->gaps > 0)
        buffer_printf(&text, "no new escape seen in %zu mutant%s, but %zu gap%s could hide one",
                      totals->mutants, plural(totals->mutants), totals->gaps, plural(totals->gaps));
    else
        buffer_printf(&text, "no new escape in %zu mutant%s", totals->mutants,
                      plural(totals->mutants));
    const bool is_good = totals->gaps == 0 && totals->verdicts[MUTANT_KILLED] == totals->mutants;
    page_heading(page,
                 totals->dangerous > 0 ? STYLE_BAD
                 : is_good             ? STYLE_GOOD
                                       : STYLE_WARNING,
                 buffer_text(&text));
    const char *separator = "; ";
    for (MutantVerdict verdict = 0; verdict <= MUTANT_VERDICT_COUNT; verdict++) {
        if (totals->verdicts[verdict] == 0)
            continue;
        buffer_printf(&page->line, "%s%zu %s", separator, totals->verdicts[verdict],
                      mutant_verdict_name(verdict));
        separator = ", ";
    }
    page_end_line(page);
}

static void print_extent(Page *page, const json_t *survey, const SurveyTotals *totals)
{
    const long long planned = field_integer(survey, "planned", 0);
    const long long shard_count = field_integer(survey, "shard_count", 1);
    const json_t *const shards = json_object_get(survey, "shards");
    if (planned > (long long)totals->mutants) {
        page_heading(page, STYLE_WARNING, "the survey is unfinished");
        buffer_printf(&page->line, ": %lld of %lld mutants have no verdict",
                      planned - (long long)totals->mutants, planned);
        page_end_line(page);
    }
    const size_t count = json_array_size(shards);
    if (count == 0 || (long long)count >= shard_count)
        return;
    buffer_printf(&page->line, "unscathed: this is only shard%s", plural(count));
    for (size_t i = 0; i < count; i++)
        buffer_printf(&page->line, "%s %lld", i > 0 ? "," : "",
                      (long long)json_integer_value(json_array_get(shards, i)));
    buffer_printf(&page->line, " of %lld", shard_count);
    page_end_line(page);
}

static void print_row(Page *page, const json_t *mutant)
{
    const MutantVerdict verdict = mutant_verdict(mutant);
    const char *const run = field_text(mutant, "run");
    const char *const expected = field_text(mutant, "expect_red");
    AUTO_FREE char *label = format_text("%-9s", mutant_verdict_name(verdict));
    buffer_append_text(&page->line, "  ");
    page_append(page, verdict == MUTANT_KILLED ? STYLE_GOOD : STYLE_WARNING, label);
    buffer_append_text(&page->line, "  ");
    if (run) {
        append_printable(&page->line, run);
        buffer_append_text(&page->line, "  ");
    }
    append_mutant_name(&page->line, mutant);
    if (verdict == MUTANT_WRONG_RED && expected) {
        buffer_append_text(&page->line, ": failed, but not in ");
        append_printable(&page->line, expected);
    }
    page_end_line(page);
}

static void print_rows(Page *page, const json_t *mutants)
{
    const bool shows_all = page->options->shows_all;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(mutants); i++) {
        const json_t *const mutant = json_array_get(mutants, i);
        if (mutant_verdict(mutant) == MUTANT_KILLED && !shows_all)
            continue;
        if (count++ == 0)
            page_end_line(page);
        if (count <= MOST_ROWS || shows_all)
            print_row(page, mutant);
    }
    if (count > MOST_ROWS && !shows_all) {
        buffer_printf(&page->line, "  ... and %zu more not killed", count - MOST_ROWS);
        page_end_line(page);
    }
}

static void print_control(Page *page, const json_t *control)
{
    if (count_new_escapes(control) == 0)
        return;
    page_end_line(page);
    buffer_append_text(&page->line, "  with no mutation, and so not counted for any mutant");
    page_end_line(page);
    print_harm(page, json_object_get(control, "escapes"));
}

/* `key` holds strings, or objects with a "detail". */
static void gather_remarks(const json_t *outcome, const char *key, Map *remarks)
{
    const json_t *const elements = json_object_get(outcome, key);
    for (size_t i = 0; i < json_array_size(elements); i++) {
        const json_t *const element = json_array_get(elements, i);
        const char *const text =
            json_is_string(element) ? json_string_value(element) : field_text(element, "detail");
        if (text && !map_contains(remarks, text_key(text)))
            map_put(remarks, text_key(text), (void *)outcome);
    }
}

static void print_remarks(Page *page, const json_t *survey, const char *key, const char *title,
                          const char *label)
{
    const json_t *const mutants = json_object_get(survey, "mutants");
    Map remarks = {0};
    gather_remarks(json_object_get(survey, "control"), key, &remarks);
    for (size_t i = 0; i < json_array_size(mutants); i++)
        gather_remarks(json_array_get(mutants, i), key, &remarks);
    if (map_count(&remarks) > 0) {
        page_end_line(page);
        buffer_printf(&page->line, "  %s", title);
        page_end_line(page);
    }
    const size_t shown = page_shown_count(page, map_count(&remarks), MOST_REMARKS);
    const MapEntry *entry = map_first(&remarks);
    for (size_t i = 0; i < shown; i++) {
        const char *const name = field_text(map_value(entry), "name");
        AUTO_BUFFER Buffer text = {0};
        append_printable(&text, map_key_text(entry));
        buffer_append_text(&text, name ? ", first under " : ", first in the control");
        append_printable(&text, name ? name : "");
        page_detail(page, label, buffer_text(&text));
        entry = map_next(entry);
    }
    page_rest_detail(page, map_count(&remarks) - shown, NULL);
    map_free(&remarks, NULL);
}

static void print_hint(Page *page, const char *what, const char *option, const char *run)
{
    buffer_printf(&page->line, "unscathed: %s: unscathed report %s", what, option);
    if (page->options->store) {
        buffer_append_text(&page->line, " --store ");
        append_shell_word(&page->line, page->options->store);
    }
    buffer_append_byte(&page->line, ' ');
    append_shell_word(&page->line, run);
    page_end_line(page);
}

static void print_footer(Page *page, const json_t *survey, const SurveyTotals *totals)
{
    const char *const id = field_text(survey, "id");
    if (!id || (totals->dangerous == 0 && totals->verdicts[MUTANT_KILLED] == totals->mutants))
        return;
    page_end_line(page);
    print_hint(page, "what a mutant printed", "--format output", "RUN");
    print_hint(page, "what a mutant did", "--all", "RUN");
    if (!page->options->shows_all)
        print_hint(page, "every mutant", "--all", id);
}

int write_text_survey(const json_t *survey, const ReportOptions *options, FILE *out, Error *error)
{
    (void)error;
    const SurveyTotals totals = survey_totals(survey);
    AUTO_PAGE Page page = {
        .options = options,
        .directories = run_directories_read(survey),
        .out = out,
    };
    print_headline(&page, &totals);
    print_extent(&page, survey, &totals);
    print_dangerous_tests(&page, json_object_get(survey, "mutants"));
    print_rows(&page, json_object_get(survey, "mutants"));
    print_control(&page, json_object_get(survey, "control"));
    print_remarks(&page, survey, "gaps", "could not be seen or kept", "gap");
    print_remarks(&page, survey, "live", "really reached, by --live", "live");
    print_footer(&page, survey, &totals);
    return 0;
}
