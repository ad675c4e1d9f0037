#include "survey/write_registry.h"

#include "base/text.h"
#include "store/json_emit.h"

static size_t start_of_line(const char *text, size_t at)
{
    while (at > 0 && text[at - 1] != '\n')
        at--;
    return at;
}

static bool occurs_once(const char *text, size_t start, size_t end)
{
    AUTO_FREE char *find = copy_prefix(text + start, end - start);
    return *find && strstr(text, find) == text + start && !strstr(text + start + 1, find);
}

/* `find` is the edit's lines, and as many more as make it unique. */
static void emit_edit(Buffer *json, const Edit *edit)
{
    const char *const text = edit->source->text;
    size_t start = start_of_line(text, edit->start);
    size_t end = edit->end + strcspn(text + edit->end, "\r\n");
    while (!occurs_once(text, start, end) && end - start < edit->source->length) {
        start = start > 0 ? start_of_line(text, start - 1) : 0;
        end += strspn(text + end, "\r\n");
        end += strcspn(text + end, "\r\n");
    }
    AUTO_FREE char *find = copy_prefix(text + start, end - start);
    AUTO_FREE char *replace =
        format_text("%.*s%s%.*s", (int)(edit->start - start), text + start, edit->replacement,
                    (int)(end - edit->end), text + edit->end);
    emit_text(json, "file", edit->source->name);
    emit_text(json, "find", find);
    emit_text(json, "replace", replace);
}

static void emit_mutation(Buffer *json, const Mutation *mutation)
{
    emit_raw(json, NULL, "\n  {");
    emit_text(json, "name", mutation->name);
    if (mutation->edit_count == 1)
        emit_edit(json, mutation->edits);
    else
        emit_raw(json, "edits", "[");
    for (size_t i = 0; mutation->edit_count > 1 && i < mutation->edit_count; i++) {
        emit_raw(json, NULL, "{");
        emit_edit(json, &mutation->edits[i]);
        buffer_append_text(json, i + 1 < mutation->edit_count ? "}" : "}]");
    }
    if (mutation->command.count > 0)
        emit_texts(json, "command", &mutation->command);
    if (mutation->build.count > 0)
        emit_texts(json, "build", &mutation->build);
    emit_optional_text(json, "expectRed", mutation->expect_red);
    emit_optional_text(json, "completionMarker", mutation->completion_marker);
    emit_optional_text(json, "progressPattern", mutation->progress_pattern);
    if (mutation->fewest_ticks > 0)
        emit_integer(json, "minTicks", mutation->fewest_ticks);
    buffer_append_byte(json, '}');
}

void write_registry(const Schedule *schedule, FILE *out)
{
    AUTO_BUFFER Buffer json = {0};
    buffer_append_text(&json, "{\"mutations\":[");
    for (size_t i = 0; i < schedule->mutant_count; i++)
        emit_mutation(&json, schedule->mutants[i]->mutation);
    fprintf(out, "%s\n]}\n", buffer_text(&json));
}
