#include "stack/interpreter.h"

#include "base/pathname.h"
#include "base/text.h"

struct Runtime {
    const Interpreter *interpreter;
    void *layout;
    char *unknown_version;
    size_t process_count;
};

#define ADDRESS_OF_INTERPRETER(name) &name##_interpreter,
static const Interpreter *const interpreters[] = {INTERPRETERS(ADDRESS_OF_INTERPRETER)};

Runtime *runtime_new(const char *program)
{
    for (size_t i = 0; i < COUNT_OF(interpreters); i++) {
        if (matches_one_of(path_base(program), interpreters[i]->programs)) {
            Runtime *const runtime = NEW(Runtime);
            runtime->interpreter = interpreters[i];
            return runtime_share(runtime);
        }
    }
    return NULL;
}

Runtime *runtime_share(Runtime *runtime)
{
    if (runtime)
        runtime->process_count++;
    return runtime;
}

void runtime_release(Runtime *runtime)
{
    if (!runtime || --runtime->process_count > 0)
        return;
    if (runtime->layout)
        runtime->interpreter->close(runtime->layout);
    free(runtime->unknown_version);
    free(runtime);
}

void *runtime_layout(Runtime *runtime, const Interpreter *interpreter, MemoryReader *reader)
{
    if (!runtime || runtime->interpreter != interpreter)
        return NULL;
    if (!runtime->layout && !runtime->unknown_version)
        runtime->layout = interpreter->open(reader, &runtime->unknown_version);
    return runtime->layout;
}

void runtime_walk(Runtime *runtime, const Tracee *tracee, FrameVisitor *visit, void *context)
{
    if (!runtime)
        return;
    MemoryReader reader = {.tid = tracee->tid};
    void *const layout = runtime_layout(runtime, runtime->interpreter, &reader);
    if (layout)
        runtime->interpreter->walk(layout, &reader, tracee, visit, context);
}

const char *runtime_unknown_version(const Runtime *runtime)
{
    return runtime ? runtime->unknown_version : NULL;
}
