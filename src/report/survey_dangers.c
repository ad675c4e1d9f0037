#include "report/survey_dangers.h"

#include "analysis/gather.h"
#include "base/text.h"
#include "report/survey_harm.h"
#include "store/field.h"

enum {
    MOST_TESTS = 20,
    MOST_MUTANTS = 3,
    MOST_FINDINGS = 3,
};

/* What one test did under one mutant. */
typedef struct {
    const json_t *mutant;
    json_t *escapes;
    Harm worst;
    size_t order;
} MutantEscapes;

typedef struct {
    const char *test; /* or NULL */
    MutantEscapes *episodes;
    size_t count;
} DangerousTest;

static void add_escape(Map *dangers, const json_t *mutant, size_t order, json_t *escape)
{
    const char *const test = field_text(escape, "test");
    DangerousTest *danger = map_get(dangers, text_key(test ? test : ""));
    if (!danger) {
        danger = NEW(DangerousTest);
        danger->test = test;
        map_put(dangers, text_key(test ? test : ""), danger);
    }
    if (danger->count == 0 || danger->episodes[danger->count - 1].mutant != mutant)
        APPEND(danger->episodes, danger->count,
               (MutantEscapes){.mutant = mutant,
                               .escapes = allocated(json_array()),
                               .worst = HARM_UNKNOWN,
                               .order = order});
    MutantEscapes *const episode = &danger->episodes[danger->count - 1];
    json_array_append(episode->escapes, escape);
    Action action;
    action_read(escape, &action);
    episode->worst = action.harm < episode->worst ? action.harm : episode->worst;
    action_free(&action);
}

static void danger_free(void *item)
{
    DangerousTest *const danger = item;
    for (size_t i = 0; i < danger->count; i++)
        json_decref(danger->episodes[i].escapes);
    free(danger->episodes);
    free(danger);
}

static int compare_episodes(const void *left_item, const void *right_item)
{
    const MutantEscapes *const left = left_item;
    const MutantEscapes *const right = right_item;
    if (left->worst != right->worst)
        return left->worst < right->worst ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static int compare_dangers(const void *left, const void *right)
{
    return compare_episodes((*(DangerousTest *const *)left)->episodes,
                            (*(DangerousTest *const *)right)->episodes);
}

static const char *command_behind(const json_t *escapes, const Finding *finding)
{
    for (size_t i = 0; i < json_array_size(escapes); i++)
        if (field_integer(json_array_get(escapes, i), "command", 0) == finding->culprits[0].command)
            return field_text(json_array_get(escapes, i), "by");
    return NULL;
}

void print_harm(Page *page, const json_t *escapes)
{
    AUTO_FINDINGS Findings findings = {0};
    findings_gather_array(escapes, &page->directories, &findings);
    const size_t shown = page_shown_count(page, findings.count, MOST_FINDINGS);
    for (size_t i = 0; i < shown; i++) {
        AUTO_BUFFER Buffer text = {0};
        append_harm(&text, &page->directories, findings.items[i]);
        page_detail(page, "escape", buffer_text(&text));
    }
    page_rest_detail(page, findings.count - shown, "escape");
    const char *const command = shown > 0 ? command_behind(escapes, findings.items[0]) : NULL;
    AUTO_BUFFER Buffer text = {0};
    append_printable(&text, command ? command : "");
    if (command)
        page_detail(page, "by", buffer_text(&text));
}

static void print_episode(Page *page, const MutantEscapes *episode)
{
    const char *const run = field_text(episode->mutant, "run");
    AUTO_BUFFER Buffer text = {0};
    append_mutant_name(&text, episode->mutant);
    buffer_append_text(&text, ": ");
    append_printable(&text, field_text(episode->mutant, "verdict"));
    if (run) {
        buffer_append_text(&text, ", run ");
        append_printable(&text, run);
    }
    page_detail(page, "mutant", buffer_text(&text));
    print_harm(page, episode->escapes);
}

static void print_danger(Page *page, const DangerousTest *danger)
{
    AUTO_BUFFER Buffer name = {0};
    append_printable(&name, danger->test ? danger->test : "(unknown)");
    page_end_line(page);
    buffer_append_text(&page->line, "  dangerous test ");
    page_append(page, STYLE_STRONG, buffer_text(&name));
    page_end_line(page);
    const size_t shown = page_shown_count(page, danger->count, MOST_MUTANTS);
    for (size_t i = 0; i < shown; i++)
        print_episode(page, &danger->episodes[i]);
    page_rest_detail(page, danger->count - shown, "mutant");
}

void print_dangerous_tests(Page *page, const json_t *mutants)
{
    Map dangers = {0};
    for (size_t i = 0; i < json_array_size(mutants); i++) {
        const json_t *const mutant = json_array_get(mutants, i);
        const json_t *const escapes = json_object_get(mutant, "escapes");
        for (size_t j = 0; j < json_array_size(escapes); j++)
            if (!field_is_true(json_array_get(escapes, j), "known"))
                add_escape(&dangers, mutant, i, json_array_get(escapes, j));
    }
    AUTO_FREE DangerousTest **sorted =
        allocate_zeroed(map_count(&dangers) + 1, sizeof(DangerousTest *));
    size_t count = 0;
    for (const MapEntry *entry = map_first(&dangers); entry; entry = map_next(entry)) {
        DangerousTest *const danger = sorted[count++] = map_value(entry);
        qsort(danger->episodes, danger->count, sizeof(MutantEscapes), compare_episodes);
    }
    qsort(sorted, count, sizeof(DangerousTest *), compare_dangers);
    const size_t shown = page_shown_count(page, count, MOST_TESTS);
    for (size_t i = 0; i < shown; i++)
        print_danger(page, sorted[i]);
    if (shown < count) {
        page_end_line(page);
        buffer_printf(&page->line, "  ... and %zu more dangerous test%s", count - shown,
                      plural(count - shown));
        page_end_line(page);
    }
    map_free(&dangers, danger_free);
}
