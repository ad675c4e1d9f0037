#include "report/survey_harm.h"

#include "base/text.h"
#include "store/field.h"

void append_harm(Buffer *out, const RunDirectories *directories, const Finding *finding)
{
    const size_t within = finding->files + finding->directories;
    if (finding->is_only_container)
        buffer_printf(out, "%zu names in ", within);
    append_target(out, directories, finding->target);
    buffer_append_byte(out, ' ');
    if (finding->is_only_container)
        action_describe_many(out, &finding->action);
    else
        action_describe(out, &finding->action, finding->target);
    if (within > 0 && !finding->is_only_container)
        buffer_printf(out, ", with %zu name%s in it", within, plural(within));
}

void append_mutant_name(Buffer *out, const json_t *mutant)
{
    const json_t *const edit = json_array_get(json_object_get(mutant, "edits"), 0);
    const json_t *const start = json_object_get(json_object_get(edit, "location"), "start");
    AUTO_FREE char *name = field_bytes(mutant, "name");
    AUTO_FREE char *file = field_bytes(mutant, "file");
    append_printable(out, name);
    if (!file || after_prefix(name, file))
        return;
    buffer_append_text(out, " (");
    append_printable(out, file);
    if (field_integer(start, "line", 0) > 0)
        buffer_printf(out, ":%lld", (long long)field_integer(start, "line", 0));
    buffer_append_byte(out, ')');
}
