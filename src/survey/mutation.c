#include "survey/mutation.h"

#include "base/buffer.h"

#include <sys/param.h>

static Edit *edit_of(const Mutation *mutation, const SourceFile *source)
{
    for (size_t i = 0; i < mutation->edit_count; i++)
        if (mutation->edits[i].source == source)
            return &mutation->edits[i];
    return NULL;
}

static char *spliced(const char *text, size_t start, size_t end, const char *replacement)
{
    Buffer out = {0};
    buffer_append(&out, text, start);
    buffer_append_text(&out, replacement);
    buffer_append_text(&out, text + end);
    return buffer_take(&out);
}

char *mutation_text(const Mutation *mutation, const SourceFile *source)
{
    const Edit *const edit = edit_of(mutation, source);
    return edit ? spliced(source->text, edit->start, edit->end, edit->replacement)
                : copy_text(source->text);
}

void mutation_add_edit(Mutation *mutation, const SourceFile *source, size_t start, size_t end,
                       const char *replacement)
{
    Edit *const edit = edit_of(mutation, source);
    if (!edit) {
        APPEND(mutation->edits, mutation->edit_count,
               (Edit){source, start, end, copy_text(replacement)});
        return;
    }
    /* The two become one, between the head and the tail that neither touches. */
    AUTO_FREE char *before = mutation_text(mutation, source);
    AUTO_FREE char *after = spliced(before, start, end, replacement);
    const size_t tail = MIN(source->length - edit->end, strlen(before) - end);
    edit->start = MIN(edit->start, start);
    edit->end = source->length - tail;
    replace_text(&edit->replacement,
                 copy_prefix(after + edit->start, strlen(after) - tail - edit->start));
}

bool mutation_changes_nothing(const Mutation *mutation)
{
    for (size_t i = 0; i < mutation->edit_count; i++) {
        const Edit *const edit = &mutation->edits[i];
        const size_t length = edit->end - edit->start;
        if (strlen(edit->replacement) != length ||
            memcmp(edit->replacement, edit->source->text + edit->start, length) != 0)
            return false;
    }
    return true;
}

void mutation_free(Mutation *mutation)
{
    for (size_t i = 0; i < mutation->edit_count; i++)
        free(mutation->edits[i].replacement);
    free(mutation->edits);
    free(mutation->name);
    free(mutation->expect_red);
    list_free(&mutation->command);
    list_free(&mutation->build);
}
