#include "survey/verdict.h"

#include "base/pathname.h"
#include "base/text.h"

#include <inttypes.h>

bool run_has_opened(Run *run, const SourceFile *source)
{
    AUTO_LIST StringList opened = {0};
    list_read_files(run, &opened);
    return list_contains(&opened, source->path);
}

char *explain_unopened(const SourceFile *source)
{
    const char *const name = path_base(source->name);
    const char *cause = "it may load an installed copy, or have no test for that file";
    if (matches_one_of(name, "*.py"))
        cause = "it may import an installed copy; install the project with -e, or set PYTHONPATH";
    else if (matches_one_of(name, "*.[ch] *.cc *.[ch]pp *.cxx *.rs *.go *.java *.kt *.ts *.tsx"))
        cause = "it may run a copy that was built before; let the command build it";
    return format_text("the suite never opened %s: %s", source->name, cause);
}

const SourceFile *find_unopened(const Mutation *mutation, Run *run)
{
    for (size_t i = 0; i < mutation->edit_count; i++)
        if (run_has_opened(run, mutation->edits[i].source))
            return NULL;
    return mutation->edits[0].source;
}

static bool have_same_lines(const TrialOutput *one, const TrialOutput *other, const char *text)
{
    return !output_has_new_line(one, text, other) && !output_has_new_line(other, text, one);
}

/* Returns why a green run may have ended early, or NULL. */
static char *doubt_about_green(const Mutant *mutant, const TrialOutput *output)
{
    const Mutation *const mutation = mutant->mutation;
    const TrialOutput *const control = &mutant->control->output;
    const char *const expected = mutation->expect_red;
    if ((int64_t)output->ticks < mutation->fewest_ticks)
        return format_text("it passed with %zu progress mark%s, and \"minTicks\" is %" PRId64,
                           output->ticks, plural(output->ticks), mutation->fewest_ticks);
    if (output->ticks < control->ticks)
        return format_text("it passed with %zu progress mark%s, where the control has %zu",
                           output->ticks, plural(output->ticks), control->ticks);
    if (expected && !mutant->control->is_red && !have_same_lines(output, control, expected))
        return format_text("it passed, but did not print the control's line with '%s'", expected);
    return NULL;
}

static MutantVerdict verdict_of_red(const Mutant *mutant, const TrialOutput *output,
                                    char **ret_reason)
{
    const char *const expected = mutant->mutation->expect_red;
    const char *const marker = mutant->mutation->completion_marker;
    if (marker && !output_has_new_line(output, marker, NULL)) {
        *ret_reason = format_text("it failed, and never printed '%s'", marker);
        return MUTANT_INCONCLUSIVE;
    }
    if (!expected && mutant->control->is_red) {
        *ret_reason = copy_text("the suite fails with no mutation too");
        return MUTANT_INCONCLUSIVE;
    }
    if (!expected || output_has_new_line(output, expected, &mutant->control->output))
        return MUTANT_KILLED;
    return mutant->control->is_red ? MUTANT_SURVIVED : MUTANT_WRONG_RED;
}

MutantVerdict verdict_of(const Mutant *mutant, Trial *trial, char **ret_reason)
{
    *ret_reason = NULL;
    if (trial_ran_out_of_memory(trial)) {
        *ret_reason = format_text("it took more than %" PRIu64 " MiB", trial->memory_limit >> 20);
        return MUTANT_OUT_OF_MEMORY;
    }
    if (trial->run.head.timed_out)
        return MUTANT_TIMEOUT;
    if (trial_build_has_failed(trial))
        return MUTANT_UNVIABLE;
    const bool has_passed = trial_has_passed(trial);
    const SourceFile *const unopened = find_unopened(mutant->mutation, &trial->run);
    if (unopened && (has_passed || mutant->control->is_red)) {
        *ret_reason = explain_unopened(unopened);
        return MUTANT_NOT_COVERED;
    }
    if (unopened) {
        *ret_reason =
            format_text("it failed without opening %s, so the suite may be flaky", unopened->name);
        return MUTANT_INCONCLUSIVE;
    }
    if (!has_passed)
        return verdict_of_red(mutant, &trial->output, ret_reason);
    *ret_reason = doubt_about_green(mutant, &trial->output);
    return *ret_reason ? MUTANT_INCONCLUSIVE : MUTANT_SURVIVED;
}
