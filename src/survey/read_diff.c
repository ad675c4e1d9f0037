/* A unified diff as one mutation. */
#include "survey/catalog.h"

#include "base/pathname.h"
#include "base/text.h"

#include <ctype.h>

typedef struct {
    MutationDraft draft;
    const char *rest;
    size_t line_number; /* of the line that was taken last */
    const SourceFile *source;
    long shift; /* the lines that this file's earlier hunks added */
} Patch;

typedef struct {
    long line;
    Buffer old;
    Buffer new;
    size_t leading; /* the lines of context before the first change, and after the last */
    size_t trailing;
} Hunk;

/* Returns it with its line end. */
static char *take_line(Patch *patch)
{
    const size_t length = strcspn(patch->rest, "\n");
    char *const line = format_text("%.*s\n", (int)length, patch->rest);
    patch->rest += length + (patch->rest[length] != '\0');
    patch->line_number++;
    return line;
}

/* Git quotes an unusual name as C does. */
static char *unquoted(const char *text)
{
    Buffer out = {0};
    for (; *text && *text != '"'; text++) {
        if (*text != '\\' || !text[1]) {
            buffer_append_byte(&out, *text);
        } else if (strspn(++text, "01234567") >= 3) {
            buffer_append_byte(&out,
                               (char)((text[0] - '0') * 64 + (text[1] - '0') * 8 + text[2] - '0'));
            text += 2;
        } else {
            buffer_append_byte(&out, (char)(*text == 't' ? '\t' : *text));
        }
    }
    return buffer_take(&out);
}

static char *take_label(Patch *patch)
{
    AUTO_FREE char *line = take_line(patch);
    const char *const label = line + strlen("--- ");
    return label[0] == '"' ? unquoted(label + 1) : copy_prefix(label, strcspn(label, "\t\r\n"));
}

static void read_header(Patch *patch)
{
    const char *const root = patch->draft.catalog->sources.root;
    AUTO_FREE char *old = take_label(patch);
    AUTO_FREE char *new = take_label(patch);
    const char *const below_old = strchr(old, '/');
    const char *file = old;
    if (old[0] != '/' && !same_text(old, new) && same_optional(below_old, strchr(new, '/')) &&
        below_old)
        file = below_old + 1; /* a/x and b/x */
    else if (new[0] != '/' && path_exists_in(root, new) &&
             (after_prefix(old, new) || !path_exists_in(root, old)))
        file = new;                                       /* x.orig and x */
    else if (strchr(new, ' ') && !after_prefix(new, old)) /* cargo-mutants describes it there */
        replace_text(&patch->draft.mutation.name, format_text("%s: %s", old, new));
    patch->shift = 0;
    patch->source = NULL;
    if (same_text(old, "/dev/null") || same_text(new, "/dev/null"))
        draft_fault(&patch->draft, "line %zu: a mutation cannot add or remove a file",
                    patch->line_number);
    else
        patch->source = draft_source(&patch->draft, file);
}

/* Reads "12,3" or "12". Returns what follows, or NULL. */
static const char *read_range(const char *text, long *ret_line, long *ret_count)
{
    if (!text || !isdigit((unsigned char)*text))
        return NULL;
    char *end = NULL;
    *ret_line = strtol(text, &end, 10);
    *ret_count = *end == ',' ? strtol(end + 1, &end, 10) : 1;
    return *ret_line < INT32_MAX && *ret_count >= 0 && *ret_count < INT32_MAX ? end : NULL;
}

static bool read_hunk(Patch *patch, Hunk *hunk)
{
    AUTO_FREE char *header = take_line(patch);
    long old_count = 0;
    long new_count = 0;
    long new_line = 0;
    const char *const rest = read_range(after_prefix(header, "@@ -"), &hunk->line, &old_count);
    if (!rest || !read_range(after_prefix(rest, " +"), &new_line, &new_count))
        return false;
    hunk->line += patch->shift + (old_count == 0); /* an insertion names the line before it */
    patch->shift += new_count - old_count;
    for (bool has_changed = false; old_count > 0 || new_count > 0;) {
        if (!*patch->rest)
            return false;
        AUTO_FREE char *line = take_line(patch);
        const bool is_bare = line[0] == '\n' || line[0] == '\r'; /* an editor trimmed its blank */
        const bool is_context = is_bare || line[0] == ' ';
        if (!is_context && line[0] != '-' && line[0] != '+')
            return false;
        if (*patch->rest == '\\') { /* No newline at end of file */
            line[strcspn(line, "\r\n")] = '\0';
            free(take_line(patch));
        }
        const char *const text = line + (!is_bare && *line);
        if (is_context || line[0] == '-') {
            buffer_append_text(&hunk->old, text);
            old_count--;
        }
        if (is_context || line[0] == '+') {
            buffer_append_text(&hunk->new, text);
            new_count--;
        }
        has_changed |= !is_context;
        hunk->leading += !has_changed;
        hunk->trailing = is_context && has_changed ? hunk->trailing + 1 : 0;
    }
    return old_count == 0 && new_count == 0;
}

static const char *after_lines(const char *text, size_t count)
{
    for (; count > 0 && *text; count--) {
        text = strchrnul(text, '\n');
        text += *text != '\0';
    }
    return text;
}

static size_t length_of_last_lines(const char *text, size_t count)
{
    size_t lines = 0;
    for (const char *line = text; *line; line = after_lines(line, 1))
        lines++;
    return strlen(after_lines(text, lines - count));
}

/* At the stated line, or else at the only line where it fits. */
static const char *locate(const char *text, const char *old, long line)
{
    const char *const unmarked = after_prefix(text, BYTE_ORDER_MARK);
    if (unmarked && !after_prefix(old, BYTE_ORDER_MARK))
        text = unmarked;
    const char *const stated = after_lines(text, line > 0 ? (size_t)line - 1 : 0);
    if (after_prefix(stated, old))
        return stated;
    const char *found = NULL;
    for (; *text; text = after_lines(text, 1)) {
        if (!after_prefix(text, old))
            continue;
        if (found)
            return NULL;
        found = text;
    }
    return found;
}

static bool apply_texts(Patch *patch, const Hunk *hunk, const char *old, const char *new)
{
    AUTO_FREE char *text = mutation_text(&patch->draft.mutation, patch->source);
    const char *const found = locate(text, old, hunk->line);
    if (!found)
        return false;
    const size_t start = (size_t)(found - text);
    const size_t head = (size_t)(after_lines(old, hunk->leading) - old);
    const size_t tail = length_of_last_lines(old, hunk->trailing);
    if (head + tail > strlen(old) || head + tail > strlen(new))
        return false;
    AUTO_FREE char *replacement = copy_prefix(new + head, strlen(new) - head - tail);
    mutation_add_edit(&patch->draft.mutation, patch->source, start + head,
                      start + strlen(old) - tail, replacement);
    return true;
}

static bool apply_hunk(Patch *patch, const Hunk *hunk)
{
    AUTO_FREE char *old = source_style_line_ends(patch->source, buffer_text(&hunk->old));
    AUTO_FREE char *new = source_style_line_ends(patch->source, buffer_text(&hunk->new));
    return apply_texts(patch, hunk, old, new) ||
           apply_texts(patch, hunk, buffer_text(&hunk->old), buffer_text(&hunk->new));
}

static void take_hunk(Patch *patch)
{
    const size_t number = patch->line_number + 1;
    Hunk hunk = {0};
    if (!read_hunk(patch, &hunk))
        draft_fault(&patch->draft, "line %zu: the hunk is malformed or cut off", number);
    else if (patch->source && !apply_hunk(patch, &hunk))
        draft_fault(&patch->draft, "line %zu: the hunk does not fit %s", number,
                    patch->source->name);
    buffer_free(&hunk.old);
    buffer_free(&hunk.new);
}

/* What a diff says outside its hunks, and a mutation cannot do. */
static void refuse_other_change(Patch *patch, const char *line, const char *subject)
{
    static const char *const changes[][2] = {
        {"new mode ", "change a mode"},
        {"new file mode ", "add a file"},
        {"deleted file mode ", "remove a file"},
        {"rename to ", "rename a file"},
        {"copy to ", "copy a file"},
        {"GIT binary patch", "change a binary file"},
        {"Binary files ", "change a binary file"},
        {"Only in ", "add or remove a file"},
        {"Property changes on: ", "change a property"},
        {"Submodule ", "change a submodule"},
        {"@@@ ", "apply a merge's hunk"},
        {"@@ -", "apply a hunk that names no file"},
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (after_prefix(line, changes[i][0]))
            draft_fault(&patch->draft, "line %zu: a mutation cannot %s: %.*s", patch->line_number,
                        changes[i][1], (int)strcspn(subject, "\r\n"), subject);
}

void read_unified_diff(Catalog *catalog, const char *registry, const char *text)
{
    Patch patch = {.draft = draft_begin(catalog, registry, registry), .rest = text};
    bool has_header = false;
    bool follows_hunk = false;
    AUTO_FREE char *git_header = NULL;
    while (*patch.rest) {
        if (after_prefix(patch.rest, "--- ") && after_prefix(after_lines(patch.rest, 1), "+++ ")) {
            read_header(&patch);
            has_header = true;
        } else if (has_header && after_prefix(patch.rest, "@@ ")) {
            take_hunk(&patch);
            follows_hunk = !patch.draft.is_faulty;
            continue;
        } else {
            AUTO_FREE char *line = take_line(&patch);
            const char *const files = after_prefix(line, "diff --git ");
            if (files)
                replace_text(&git_header, copy_text(files));
            /* git format-patch ends with "-- " and its version. */
            if (follows_hunk && strchr("+-", line[0]) && strspn(line, "- \r\n") < strlen(line))
                draft_fault(&patch.draft, "line %zu: the hunk has more lines than its @@ line says",
                            patch.line_number);
            refuse_other_change(&patch, line, git_header && islower(line[0]) ? git_header : line);
        }
        follows_hunk = false;
    }
    if (!has_header && !patch.draft.is_faulty)
        draft_fault(&patch.draft, "it is no unified diff: it has no --- and +++ lines");
    draft_finish(&patch.draft);
}
