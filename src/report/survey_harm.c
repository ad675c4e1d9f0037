#include "report/survey_harm.h"

#include "base/text.h"
#include "store/json_read.h"

void survey_findings(const Survey *survey, const SurveyResult *result, Excuse excuse,
                     Findings *ret_findings)
{
    const RunDirectories directories = {.root = survey->root, .home = survey->home};
    AUTO_RUN Run run;
    survey_open_run(survey, result, &run);
    findings_gather(&run, &(FindingsQuery){&directories, SIZE_MAX, excuse}, ret_findings);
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
