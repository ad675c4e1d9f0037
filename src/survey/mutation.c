#include "survey/mutation.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"

#include <sys/param.h>

enum {
    SOURCE_MOST_MEBIBYTES = 64,
    LAST_SINGLE_UNIT = 0xffff,
};

static int read_source(const char *path, const char *file, Buffer *text, Error *error)
{
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return FAIL(error, STAGE_USAGE, "%s is not a regular file", file);
    const int result = read_file_at(AT_FDCWD, path, (size_t)SOURCE_MOST_MEBIBYTES << 20, text);
    if (result == -EFBIG)
        return FAIL(error, STAGE_USAGE, "%s is larger than %d MiB, the most for a file to mutate",
                    file, SOURCE_MOST_MEBIBYTES);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, result, "cannot read %s", path);
    if (strlen(buffer_text(text)) != text->length)
        return FAIL(error, STAGE_USAGE, "%s is not text: it holds a NUL byte", file);
    return 0;
}

const SourceFile *sources_get(Sources *sources, const char *file, Error *error)
{
    AUTO_FREE char *path = path_canonical(sources->root, file, true);
    if (!path_strictly_below(path, sources->root)) {
        error_describe(error, STAGE_USAGE, "%s is not inside the root, %s", file, sources->root);
        return NULL;
    }
    SourceFile *source = map_get(&sources->by_path, text_key(path));
    if (source)
        return source;
    AUTO_BUFFER Buffer text = {0};
    if (read_source(path, file, &text, error) < 0)
        return NULL;
    source = NEW(SourceFile);
    source->path = take_text(&path);
    source->name = path_below(source->path, sources->root);
    source->length = text.length;
    source->text = buffer_take(&text);
    map_put(&sources->by_path, text_key(source->path), source);
    return source;
}

static void source_free(void *item)
{
    SourceFile *const source = item;
    free(source->path);
    free(source->text);
    free(source);
}

void sources_free(Sources *sources)
{
    map_free(&sources->by_path, source_free);
}

char *source_style_line_ends(const SourceFile *source, const char *text)
{
    const char *const line_end = strstr(source->text, "\r\n") ? "\r\n" : "\n";
    Buffer out = {0};
    for (; *text; text++) {
        if (*text == '\n')
            buffer_append_text(&out, line_end);
        else if (!after_prefix(text, "\r\n"))
            buffer_append_byte(&out, *text);
    }
    return buffer_take(&out);
}

/* Moves a position over one character, and returns its length in bytes. */
static size_t advance(Position *position, const char *text, Columns columns)
{
    uint32_t point = 0;
    const size_t length = columns == COLUMNS_UTF16 ? utf8_decode(text, &point) : 1;
    if (*text == '\n')
        *position = (Position){position->line + 1, .column = 1};
    else
        position->column += point > LAST_SINGLE_UNIT ? 2 : 1;
    return length > 0 ? length : 1;
}

Position source_position(const SourceFile *source, size_t offset)
{
    Position position = {.line = 1, .column = 1};
    for (size_t at = 0; at < offset;)
        at += advance(&position, source->text + at, COLUMNS_UTF16);
    return position;
}

bool source_offset(const SourceFile *source, Position position, Columns columns, size_t *ret_offset)
{
    Position here = {.line = 1, .column = 1};
    size_t at = 0;
    while (here.line != position.line || here.column != position.column) {
        if (at >= source->length)
            return false;
        at += advance(&here, source->text + at, columns);
    }
    *ret_offset = at;
    return true;
}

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
    free(mutation->completion_marker);
    free(mutation->progress_pattern);
    list_free(&mutation->command);
    list_free(&mutation->build);
}
