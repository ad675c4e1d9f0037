#include "report/survey_dangers.h"

#include "analysis/findings.h"
#include "base/text.h"

#include <sys/param.h>

void survey_findings(const Survey *survey, const SurveyResult *result, Excuse excuse,
                     Findings *ret_findings)
{
    const RunDirectories directories = {.root = survey->root, .home = survey->home};
    AUTO_RUN Run run;
    survey_open_run(survey, result, &run);
    findings_gather(&run, &(FindingsQuery){&directories, SIZE_MAX, excuse, NULL}, ret_findings);
}

void append_harm(Buffer *out, const RunDirectories *directories, const Finding *finding)
{
    const size_t within = finding->files + finding->directories;
    if (finding->is_only_container)
        buffer_printf(out, "%zu names in ", within);
    append_target(out, directories, finding->target);
    buffer_append_byte(out, ' ');
    if (finding->is_only_container)
        describe_like_effects(out, finding->culprits);
    else
        describe_effect(out, finding->culprits, &finding->details);
    if (within > 0 && !finding->is_only_container)
        buffer_printf(out, ", with %zu name%s in it", within, plural(within));
}

void append_mutant_name(Buffer *out, const SurveyResult *mutant)
{
    const int64_t line = mutant->edits.count > 0 ? mutant->edits.items[0].location.start.line : 0;
    append_printable(out, mutant->name);
    if (!mutant->file || after_prefix(mutant->name, mutant->file))
        return;
    buffer_append_text(out, " (");
    append_printable(out, mutant->file);
    if (line > 0)
        buffer_printf(out, ":%lld", (long long)line);
    buffer_append_byte(out, ')');
}

enum {
    MOST_TESTS = 20,
    MOST_MUTANTS = 3,
    MOST_FINDINGS = 3,
};

/* What one test did under one mutant. */
typedef struct {
    const SurveyResult *mutant;
    Harm worst;
} MutantHarm;

typedef struct {
    const char *test; /* or NULL */
    MutantHarm *mutants;
    size_t count;
} DangerousTest;

static void add_escape(Map *dangers, const SurveyResult *mutant, const EffectRecord *escape)
{
    const char *const test = escape->test.name;
    DangerousTest *const danger =
        map_get_or_add(dangers, text_key(test ? test : ""), sizeof(DangerousTest));
    if (danger->count == 0)
        danger->test = test;
    if (danger->count == 0 || danger->mutants[danger->count - 1].mutant != mutant)
        APPEND(danger->mutants, danger->count, (MutantHarm){mutant, HARM_UNKNOWN});
    Harm *const worst = &danger->mutants[danger->count - 1].worst;
    *worst = MIN(*worst, harm_of(escape));
}

static void danger_free(void *danger)
{
    free(((DangerousTest *)danger)->mutants);
    free(danger);
}

static int compare_harm(const void *left_item, const void *right_item)
{
    const MutantHarm *const left = left_item;
    const MutantHarm *const right = right_item;
    if (left->worst != right->worst)
        return left->worst < right->worst ? -1 : 1;
    return (left->mutant > right->mutant) - (left->mutant < right->mutant);
}

static int compare_dangers(const void *left, const void *right)
{
    return compare_harm((*(DangerousTest *const *)left)->mutants,
                        (*(DangerousTest *const *)right)->mutants);
}

void print_harm(Page *page, const Survey *survey, const SurveyResult *result, Excuse excuse)
{
    AUTO_FINDINGS Findings findings;
    survey_findings(survey, result, excuse, &findings);
    const size_t shown = page_shown_count(page, findings.count, MOST_FINDINGS);
    for (size_t i = 0; i < shown; i++) {
        AUTO_BUFFER Buffer text = {0};
        append_harm(&text, &page->directories, findings.items[i]);
        page_detail(page, "escape", buffer_text(&text));
    }
    page_rest_detail(page, findings.count - shown, "escape");
    if (shown > 0)
        page_raw_detail(page, "by", findings.items[0]->culprits[0].by);
}

static bool is_of_another_test(const EffectRecord *effect, const void *test)
{
    return !same_optional(effect->test.name, test);
}

static void print_mutant(Page *page, const SurveyResult *mutant)
{
    AUTO_BUFFER Buffer text = {0};
    append_mutant_name(&text, mutant);
    buffer_printf(&text, ": %s", mutant_verdict_names[mutant->verdict]);
    if (mutant->run) {
        buffer_append_text(&text, ", run ");
        append_printable(&text, mutant->run);
    }
    page_detail(page, "mutant", buffer_text(&text));
}

static void print_danger(Page *page, const Survey *survey, const DangerousTest *danger)
{
    AUTO_BUFFER Buffer name = {0};
    append_printable(&name, danger->test ? danger->test : "(unknown)");
    page_end_line(page);
    buffer_append_text(&page->line, "  dangerous test ");
    page_append(page, STYLE_STRONG, buffer_text(&name));
    page_end_line(page);
    const size_t shown = page_shown_count(page, danger->count, MOST_MUTANTS);
    for (size_t i = 0; i < shown; i++) {
        print_mutant(page, danger->mutants[i].mutant);
        print_harm(page, survey, danger->mutants[i].mutant,
                   (Excuse){is_of_another_test, danger->test});
    }
    page_rest_detail(page, danger->count - shown, "mutant");
}

void print_dangerous_tests(Page *page, const Survey *survey)
{
    Map dangers = {0};
    for (size_t i = 0; i < survey->mutants.count; i++) {
        const SurveyResult *const mutant = &survey->mutants.items[i];
        for (size_t j = 0; j < mutant->escapes.count; j++)
            if (!mutant->escapes.items[j].is_known)
                add_escape(&dangers, mutant, &mutant->escapes.items[j]);
    }
    AUTO_FREE DangerousTest **sorted =
        allocate_zeroed(map_count(&dangers) + 1, sizeof(DangerousTest *));
    size_t count = 0;
    for (const MapEntry *entry = map_first(&dangers); entry; entry = map_next(entry)) {
        DangerousTest *const danger = sorted[count++] = map_value(entry);
        qsort(danger->mutants, danger->count, sizeof(MutantHarm), compare_harm);
    }
    qsort(sorted, count, sizeof(DangerousTest *), compare_dangers);
    const size_t shown = page_shown_count(page, count, MOST_TESTS);
    for (size_t i = 0; i < shown; i++)
        print_danger(page, survey, sorted[i]);
    if (shown < count) {
        page_end_line(page);
        page_line(page, "  ... and %zu more dangerous test%s", count - shown,
                  plural(count - shown));
    }
    map_free(&dangers, danger_free);
}
