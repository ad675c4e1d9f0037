#include "report/summary.h"

#include "base/printable.h"
#include "base/text.h"
#include "report/comparison.h"

static void add_part(Summary *summary, SummaryPart *part, Run *run)
{
    run_escapes_load(run, (Excuse){0}, &part->escapes);
    summary->new_count += part->escapes.new_count;
    summary->known_count += part->escapes.known_count;
    FOR_EACH (GapRecord, gap, run) {
        AUTO_FREE char *text =
            format_text("%s: %s%s%s", gap_names[gap->kind], gap->detail ? gap->detail : "",
                        part->name ? ", with the mutant " : "", part->name ? part->name : "");
        list_add_owned(&summary->gaps, printable_copy(text));
    }
}

static void add_leak(Summary *summary, const LeftoverRecord *leftover)
{
    const char *const test = leftover->test.name;
    Buffer text = {0};
    if (!command_tree_describe(&summary->command_tree, leftover->command, &text))
        append_printable(&text, leftover->target);
    buffer_append_text(&text, test ? ", from the test " : "");
    append_printable(&text, test ? test : "");
    list_add_owned(&summary->leaks, buffer_take(&text));
}

static SuiteEnding find_ending(const Summary *summary)
{
    const RunHead *const head = &summary->run->head;
    if (head->timed_out)
        return SUITE_TIMED_OUT;
    if (!exit_is_failure(head->exit))
        return SUITE_RAN_THROUGH;
    if (!run_has_started(summary->run))
        return SUITE_NEVER_STARTED;
    return summary->new_count > 0 ? SUITE_RAN_THROUGH : SUITE_FAILED;
}

void summarize_run(Run *run, Summary *ret_summary)
{
    *ret_summary = (Summary){.run = run,
                             .parts = NEW(SummaryPart),
                             .part_count = 1,
                             .directories = run_directories_of(run)};
    Buffer command = {0};
    append_shell_words(&command, &run->head.argv);
    ret_summary->command = run->head.argv.count > 0 ? buffer_take(&command) : NULL;
    describe_escapes(&run->head.gone, &ret_summary->gone);
    command_tree_load(&ret_summary->command_tree, run);
    add_part(ret_summary, ret_summary->parts, run);
    FOR_EACH (LeftoverRecord, leftover, run)
        if (run->head.leaks == LEAKS_WARN && after_prefix(leftover->target, "pid:"))
            add_leak(ret_summary, leftover);
    ret_summary->input_count = count_inputs(run);
    ret_summary->ending = find_ending(ret_summary);
}

/* Each registry has its own "mutation 1", and a report tells mutants apart by name. */
static char *distinct_name(Tally *taken, const char *name)
{
    AUTO_FREE char *given = printable_copy(name);
    for (;;) {
        const uint32_t uses = tally_count_at(taken, tally_place(taken, text_key(given)));
        if (uses == 1)
            return take_text(&given);
        AUTO_FREE char *numbered = format_text("%s (%u)", given, uses);
        if (tally_add(taken, text_key(numbered)))
            return take_text(&numbered);
    }
}

/* No mutant is to blame for what the suite does as it is, and so a survey passes with it. */
static void mark_all_known(Run *control)
{
    control->effect_count = run_count(control, SECTION_EFFECTS);
    control->is_known = allocate_zeroed(control->effect_count + 1, sizeof(bool));
    memset(control->is_known, true, control->effect_count);
}

void summarize_survey(const Survey *survey, Summary *ret_summary)
{
    *ret_summary = (Summary){
        .survey = survey,
        .parts = allocate_zeroed(survey->mutants.count + 1, sizeof(SummaryPart)),
        .part_count = survey->mutants.count + 1,
        .directories = {.root = survey->root, .home = survey->home},
        .ending = survey->planned > (int64_t)survey->mutants.count ? SURVEY_UNFINISHED
                                                                   : SUITE_RAN_THROUGH,
    };
    Tally names = {0};
    for (size_t i = 0; i < ret_summary->part_count; i++) {
        SummaryPart *const part = &ret_summary->parts[i];
        part->mutant = i > 0 ? &survey->mutants.items[i - 1] : NULL;
        survey_open_run(survey, part->mutant ? part->mutant : &survey->control, &part->result);
        if (part->mutant)
            part->name = distinct_name(&names, part->mutant->name);
        else
            mark_all_known(&part->result);
        add_part(ret_summary, part, &part->result);
    }
    tally_free(&names);
}

const char *summary_shortfall(const Summary *summary)
{
    static const char *const texts[] = {
        [SUITE_FAILED] = "the suite failed, so some of it may not have run",
        [SUITE_TIMED_OUT] = "the suite timed out",
        [SUITE_NEVER_STARTED] = "the suite never started",
        [SURVEY_UNFINISHED] = "the survey is unfinished: some mutants have no verdict",
    };
    return texts[summary->ending];
}

char *describe_verdict(const SurveyResult *mutant)
{
    Buffer text = {0};
    buffer_printf(&text, "%s%s%s%s", mutant_verdict_names[mutant->verdict],
                  mutant->is_known ? ", known" : "", mutant->is_reused ? ", reused" : "",
                  mutant->reason ? ": " : "");
    append_printable(&text, mutant->reason ? mutant->reason : "");
    return buffer_take(&text);
}

/* These two return whether it went well. */
static bool append_survey_ending(const Summary *summary, Buffer *out)
{
    const size_t count = summary->survey->mutants.count;
    const size_t killed = survey_totals(summary->survey).verdicts[MUTANT_KILLED];
    buffer_printf(out, "; %zu of %zu mutant%s killed", killed, count, plural(count));
    if (summary->ending == SURVEY_UNFINISHED)
        buffer_printf(out, ", and %zu more without a verdict",
                      (size_t)summary->survey->planned - count);
    return survey_totals(summary->survey).new_survivors == 0;
}

static bool append_run_ending(const Summary *summary, Buffer *out)
{
    const bool has_failed = exit_is_failure(summary->run->head.exit);
    if (summary->ending == SUITE_TIMED_OUT)
        buffer_append_text(out, "; the suite itself timed out");
    else if (has_failed)
        buffer_printf(out, "; the suite itself %s",
                      summary->ending == SUITE_NEVER_STARTED ? "never started" : "failed");
    return !has_failed;
}

Grade summary_headline(const Summary *summary, Buffer *out)
{
    const char *const kind = summary->known_count > 0 ? "new " : "";
    const size_t gaps = summary->gaps.count;
    if (summary->new_count > 0)
        buffer_printf(out, "%zu %sescape%s", summary->new_count, kind, plural(summary->new_count));
    else
        buffer_printf(out, "no %sescapes%s", kind, summary_is_incomplete(summary) ? " seen" : "");
    if (summary->known_count > 0)
        buffer_printf(out, ", %zu known", summary->known_count);
    if (gaps > 0)
        buffer_printf(out, ", %zu gap%s", gaps, plural(gaps));
    if (summary->input_count > 0)
        buffer_printf(out, ", %zu input%s", summary->input_count, plural(summary->input_count));
    const bool went_well =
        summary->run ? append_run_ending(summary, out) : append_survey_ending(summary, out);
    if (summary->new_count > 0)
        return GRADE_BAD;
    return went_well && !summary_is_incomplete(summary) ? GRADE_GOOD : GRADE_DOUBTFUL;
}

void summary_free(Summary *summary)
{
    for (size_t i = 0; i < summary->part_count; i++) {
        run_escapes_free(&summary->parts[i].escapes);
        run_close(&summary->parts[i].result);
        free(summary->parts[i].name);
    }
    free(summary->parts);
    free(summary->command);
    list_free(&summary->gaps);
    list_free(&summary->gone);
    list_free(&summary->leaks);
    command_tree_free(&summary->command_tree);
    run_directories_free(&summary->directories);
}
