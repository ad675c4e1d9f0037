#include "report/own_frames.h"

#include "base/pathname.h"
#include "base/printable.h"
#include "base/text.h"
#include "store/json_read.h"

enum {
    MOST_FRAMES = 3,
    FUNCTION_WIDTH = 120,
};

/* Where a checkout keeps other people's code and tools. */
static const char third_party_directories[] = "node_modules site-packages vendor third_party _deps "
                                              ".venv venv .tox .nox .pixi .cargo .rustup";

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
    if (!rest)
        return false;
    AUTO_LIST StringList names = {0};
    list_add_split(&names, rest, "/");
    for (size_t i = 0; i < names.count; i++)
        if (is_one_of(names.items[i], third_party_directories))
            return false;
    return true;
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

static char *describe(const Frame *frame, const RunDirectories *directories)
{
    const char *const function = frame->function;
    const char *const file = frame->file;
    Buffer text = {0};
    append_printable(&text, function ? function : "inlined code");
    shorten_printable(&text, FUNCTION_WIDTH);
    const ShortPath place = shorten_path(directories, file ? file : frame->module);
    buffer_printf(&text, " (%s", place.anchor);
    append_printable(&text, place.rest);
    if (file && frame->line > 0)
        buffer_printf(&text, ":%u", frame->line);
    buffer_append_byte(&text, ')');
    return buffer_take(&text);
}

void describe_own_frames(const Stack *stack, const RunDirectories *directories, const char *program,
                         StringList *lines)
{
    /* A source file is the surer sign: a static program has the C library's symbols too. */
    bool has_sources = false;
    for (size_t i = 0; i < stack->count; i++)
        has_sources = has_sources || has_own_source(&stack->frames[i], directories);
    for (size_t i = 0; i < stack->count && lines->count < MOST_FRAMES; i++) {
        const Frame *const frame = &stack->frames[i];
        if (has_sources ? has_own_source(frame, directories)
                        : has_own_symbol(frame, directories, program))
            list_add_owned(lines, describe(frame, directories));
    }
}
