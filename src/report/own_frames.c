#include "report/own_frames.h"

#include "base/pathname.h"
#include "base/printable.h"
#include "base/text.h"
#include "runner/project_files.h"
#include "store/json_read.h"

enum {
    MOST_FRAMES = 3,
    FUNCTION_WIDTH = 120,
};

static const char *const interpreters[] = {"python", "libpython", "pypy", "libpypy", "libnode"};

/* What a linker or a compiler puts into the user's own program. */
static const char *const library_prefixes[] = {
    "_",       "std::",    "core::",    "alloc::",  "test::",    "<std::",
    "<core::", "<alloc::", "testing::", "srunner_", "tcase_run", "cmocka_",
};

static bool has_any_prefix(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (after_prefix(text, prefixes[i]))
            return true;
    return false;
}

static bool is_own_path(const RunDirectories *directories, const char *path)
{
    const char *const rest = path && directories->root ? path_below(path, directories->root) : NULL;
    return rest && !is_third_party_path(rest);
}

static bool has_own_source(const Frame *frame, const RunDirectories *directories)
{
    const char *const file = frame->file;
    return file && (is_own_path(directories, file) || ends_with(file, "_test.go"));
}

static bool has_own_symbol(const Frame *frame, const RunDirectories *directories,
                           const char *program)
{
    const char *const function = frame->function;
    const char *const module = frame->module;
    const char *const file = frame->file;
    if (!function || !module || (file && ends_with(file, ".go")))
        return false;
    return (is_own_path(directories, module) || same_optional(module, program)) &&
           !has_any_prefix(path_base(module), interpreters, COUNT_OF(interpreters)) &&
           !is_one_of(path_base(module), "node perl ruby sh bash dash") &&
           !has_any_prefix(function, library_prefixes, COUNT_OF(library_prefixes));
}

static char *describe(const Frame *frame, const RunDirectories *directories, const char *nameless)
{
    const char *const function = frame->function;
    const char *const file = frame->file;
    Buffer text = {0};
    append_printable(&text, function ? function : nameless);
    shorten_printable(&text, FUNCTION_WIDTH);
    const ShortPath place = shorten_path(directories, file ? file : frame->module);
    buffer_printf(&text, " (%s", place.anchor);
    append_printable(&text, place.rest);
    if (file && frame->line > 0)
        buffer_printf(&text, ":%u", frame->line);
    buffer_append_byte(&text, ')');
    return buffer_take(&text);
}

char *describe_source(const Frame *source)
{
    if (!source->file)
        return NULL;
    Buffer text = {0};
    append_printable(&text, source->file);
    buffer_printf(&text, ":%u", source->line);
    return buffer_take(&text);
}

void describe_own_frames(const EffectRecord *effect, const RunDirectories *directories,
                         StringList *lines)
{
    const Stack *const stack = &effect->stack;
    /* A source file is the surer sign: a static program has the C library's symbols too. */
    bool has_sources = false;
    for (size_t i = 0; i < stack->count; i++)
        has_sources = has_sources || has_own_source(&stack->frames[i], directories);
    if (effect->source.file && !has_sources) {
        AUTO_FREE char *file = format_text("./%s", effect->source.file);
        const Frame frame = {effect->source.function, .file = file, .line = effect->source.line};
        list_add_owned(lines, describe(&frame, directories, "unnamed code"));
        return;
    }
    for (size_t i = 0; i < stack->count && lines->count < MOST_FRAMES; i++) {
        const Frame *const frame = &stack->frames[i];
        if (has_sources ? has_own_source(frame, directories)
                        : has_own_symbol(frame, directories, effect->test.scope))
            list_add_owned(lines, describe(frame, directories, "inlined code"));
    }
}
