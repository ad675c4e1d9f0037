/* go test: the TestXxx frame on the goroutine's stack. */
#include "naming/source.h"

#include "base/pathname.h"
#include "base/text.h"

#include <ctype.h>

static bool recognises(Program *program)
{
    return program_holds(program, ".gopclntab", "testing.tRunner", true) ||
           program_holds(program, ".data.rel.ro.gopclntab", "testing.tRunner", true) ||
           (program_has_section(program, ".go.buildinfo") &&
            program_holds(program, ".data.rel.ro", "testing.tRunner", true));
}

static bool is_test_name(const char *name)
{
    static const char *const prefixes[] = {"Test", "Fuzz", "Benchmark", "Example"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *const rest = after_prefix(name, prefixes[i]);
        if (rest && !islower((unsigned char)*rest))
            return !same_text(name, "TestMain");
    }
    return false;
}

/* The linker writes a dot in the last component of an import path as %2e. */
static char *import_path(const char *function, size_t length)
{
    Buffer path = {0};
    for (size_t i = 0; i < length; i++) {
        const bool is_dot = after_prefix(function + i, "%2e");
        buffer_append(&path, is_dot ? "." : function + i, 1);
        i += is_dot ? 2 : 0;
    }
    if (ends_with(buffer_text(&path), "_test"))
        buffer_truncate(&path, path.length - strlen("_test"));
    return buffer_take(&path);
}

/* The outermost function that is not the library's is the test, or a closure inside it. */
static bool name_moment(const Moment *moment, TestName *ret_test)
{
    for (size_t i = moment->stack->count; i-- > 0;) {
        const Frame *const frame = &moment->stack->frames[i];
        const char *const dot = frame->function ? strchr(path_base(frame->function), '.') : NULL;
        if (!dot || !frame->file || !ends_with(frame->file, "_test.go"))
            continue;
        AUTO_FREE char *name = copy_prefix(dot + 1, strcspn(dot + 1, "."));
        if (same_text(name, "TestMain"))
            continue;
        if (!is_test_name(name))
            return false;
        *ret_test =
            (TestName){.name = take_text(&name),
                       .named_by = NAMED_BY_STACK,
                       .scope = import_path(frame->function, (size_t)(dot - frame->function))};
        return true;
    }
    return false;
}

const Source go_source = {
    .runner = "go", .needs_stack = true, .recognises = recognises, .name_moment = name_moment};
