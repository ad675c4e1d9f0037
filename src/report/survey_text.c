/* A survey as text: the dangerous tests, then the mutants that were not killed. */
#include "base/text.h"
#include "report/formats.h"
#include "report/survey_dangers.h"

enum {
    MOST_ROWS = 40,
    MOST_REMARKS = 10,
};

static void print_headline(Page *page, const SurveyTotals *totals, size_t count)
{
    AUTO_BUFFER Buffer text = {0};
    if (totals->dangerous > 0)
        buffer_printf(&text, "%zu of %zu mutant%s let an escape loose", totals->dangerous, count,
                      plural(count));
    else if (totals->gaps > 0)
        buffer_printf(&text, "no new escape seen in %zu mutant%s, but %zu gap%s could hide one",
                      count, plural(count), totals->gaps, plural(totals->gaps));
    else
        buffer_printf(&text, "no new escape in %zu mutant%s", count, plural(count));
    const bool is_good = totals->gaps == 0 && totals->new_survivors == 0;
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
                      mutant_verdict_names[verdict]);
        separator = ", ";
    }
    if (totals->reused > 0)
        buffer_printf(&page->line, "; %zu reused", totals->reused);
    if (totals->known > 0)
        buffer_printf(&page->line, "; %zu known, as in the baseline", totals->known);
    page_end_line(page);
}

static void print_extent(Page *page, const Survey *survey)
{
    const int64_t missing = survey->planned - (int64_t)survey->mutants.count;
    if (missing > 0) {
        page_heading(page, STYLE_WARNING, "the survey is unfinished");
        page_line(page, ": %jd of %jd mutants have no verdict", missing, survey->planned);
    }
    if (survey->unfollowed > 0) {
        page_heading(page, STYLE_WARNING, "note: ");
        page_line(page,
                  "%jd time%s a forced guard led to another that was not followed; name fewer "
                  "files to go deeper",
                  survey->unfollowed, plural((uint64_t)survey->unfollowed));
    }
    const size_t count = survey->shards.count;
    if (count == 0 || (int64_t)count >= survey->shard_count)
        return;
    buffer_printf(&page->line, "unscathed: this is only shard%s", plural(count));
    for (size_t i = 0; i < count; i++)
        buffer_printf(&page->line, "%s %jd", i > 0 ? "," : "", survey->shards.items[i]);
    page_line(page, " of %jd", survey->shard_count);
}

static void print_row(Page *page, const SurveyResult *mutant)
{
    AUTO_FREE char *label = format_text("%-9s", mutant_verdict_names[mutant->verdict]);
    buffer_append_text(&page->line, "  ");
    page_append(page, mutant->verdict == MUTANT_KILLED ? STYLE_GOOD : STYLE_WARNING, label);
    buffer_append_text(&page->line, "  ");
    if (mutant->run) {
        append_printable(&page->line, mutant->run);
        buffer_append_text(&page->line, "  ");
    }
    append_mutant_name(&page->line, mutant);
    if (mutant->verdict == MUTANT_WRONG_RED && mutant->expect_red) {
        buffer_append_text(&page->line, ": failed, but not in ");
        append_printable(&page->line, mutant->expect_red);
    }
    buffer_printf(&page->line, "%s%s%s", mutant->is_known ? " (known)" : "",
                  mutant->is_reused ? " (reused)" : "", mutant->reason ? ": " : "");
    append_printable(&page->line, mutant->reason ? mutant->reason : "");
    page_end_line(page);
}

static void print_rows(Page *page, const Survey *survey)
{
    const bool shows_all = page->options->shows_all;
    size_t count = 0;
    for (size_t i = 0; i < survey->mutants.count; i++) {
        const SurveyResult *const mutant = &survey->mutants.items[i];
        /* That a guard survives or is never tripped is no danger, and there are hundreds. */
        const bool is_notable = survey->is_of_guards ? mutant->verdict != MUTANT_KILLED &&
                                                           mutant->verdict != MUTANT_SURVIVED &&
                                                           mutant->verdict != MUTANT_NOT_COVERED
                                                     : is_new_survivor(survey, mutant);
        if (!is_notable && !shows_all)
            continue;
        if (count++ == 0)
            page_end_line(page);
        if (count <= MOST_ROWS || shows_all)
            print_row(page, mutant);
    }
    if (count > MOST_ROWS && !shows_all)
        page_line(page, "  ... and %zu more not killed", count - MOST_ROWS);
}

static void print_control(Page *page, const Survey *survey)
{
    if (!result_has_new_escape(&survey->control))
        return;
    page_end_line(page);
    page_line(page, "  with no mutation, and so not counted for any mutant");
    print_harm(page, survey, &survey->control, (Excuse){0});
}

/* Maps each gap's detail, or else each live target, to the first result that has it. */
static void gather_remarks(const SurveyResult *result, bool wants_gaps, Map *remarks)
{
    for (size_t i = 0; i < (wants_gaps ? result->gaps.count : result->live.count); i++) {
        const char *const text = wants_gaps ? result->gaps.items[i].detail : result->live.items[i];
        if (text && !map_contains(remarks, text_key(text)))
            map_put(remarks, text_key(text), (void *)result);
    }
}

static void print_remarks(Page *page, const Survey *survey, bool wants_gaps, const char *title)
{
    Map remarks = {0};
    gather_remarks(&survey->control, wants_gaps, &remarks);
    for (size_t i = 0; i < survey->mutants.count; i++)
        gather_remarks(&survey->mutants.items[i], wants_gaps, &remarks);
    if (map_count(&remarks) > 0) {
        page_end_line(page);
        page_line(page, "  %s", title);
    }
    const size_t shown = page_shown_count(page, map_count(&remarks), MOST_REMARKS);
    const MapEntry *entry = map_first(&remarks);
    for (size_t i = 0; i < shown; i++) {
        const char *const name = ((const SurveyResult *)map_value(entry))->name;
        AUTO_BUFFER Buffer text = {0};
        append_printable(&text, map_key_text(entry));
        buffer_append_text(&text, name ? ", first under " : ", first in the control");
        append_printable(&text, name ? name : "");
        page_detail(page, wants_gaps ? "gap" : "live", buffer_text(&text));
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

static void print_footer(Page *page, const Survey *survey, const SurveyTotals *totals)
{
    if (!survey->id ||
        (totals->dangerous == 0 && totals->verdicts[MUTANT_KILLED] == survey->mutants.count))
        return;
    page_end_line(page);
    print_hint(page, "what a mutant printed", "--format output", "RUN");
    print_hint(page, "what a mutant did", "--all", "RUN");
    if (!page->options->shows_all)
        print_hint(page, "every mutant", "--all", survey->id);
}

void write_text_survey(const Survey *survey, const ReportOptions *options, FILE *out)
{
    const SurveyTotals totals = survey_totals(survey);
    AUTO_PAGE Page page = {.options = options,
                           .directories = {.root = survey->root, .home = survey->home},
                           .out = out};
    print_headline(&page, &totals, survey->mutants.count);
    print_extent(&page, survey);
    print_dangerous_tests(&page, survey);
    print_rows(&page, survey);
    print_control(&page, survey);
    print_remarks(&page, survey, true, "could not be seen or kept");
    print_remarks(&page, survey, false, "really reached, by --live");
    print_footer(&page, survey, &totals);
}
