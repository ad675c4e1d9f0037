/* The frames of interpreted code, read from outside. Each interpreter has one file here. */
#pragma once

#include "model/origin.h"
#include "tracee/memory_reader.h"
#include "tracee/tracee.h"

#include <unistd.h>

/* Is lent each frame, the innermost first. Returns whether it wants the next. */
typedef bool FrameVisitor(void *context, const Frame *frame);

/* The tracee's memory can hold anything, so every loop over it needs a limit. */
enum {
    DEEPEST_INTERPRETED_WALK = 4096
};

typedef struct {
    const char *programs; /* globs for its executable's name */

    /*
     * Learns where things are. Returns NULL if the interpreter is not loaded, and then it is asked
     * again later. For a version that it cannot read it also names that, as in "Python 3.7".
     */
    void *(*open)(MemoryReader *reader, char **ret_unknown_version);
    void (*walk)(void *layout, MemoryReader *reader, const Tracee *tracee, FrameVisitor *visit,
                 void *context);
    void (*close)(void *layout);
} Interpreter;

/* X(NAME) for each NAME_interpreter. */
#define INTERPRETERS(X) X(python) X(ruby) X(php) X(jvm)
#define DECLARE_INTERPRETER(name) extern const Interpreter name##_interpreter;
INTERPRETERS(DECLARE_INTERPRETER)

/* An interpreter in one program image. A forked process shares its parent's. */
typedef struct Runtime Runtime;

/* Returns NULL for a program that is no interpreter. The functions below take that too. */
Runtime *runtime_new(const char *program);
Runtime *runtime_share(Runtime *runtime);
void runtime_release(Runtime *runtime);

void runtime_walk(Runtime *runtime, const Tracee *tracee, FrameVisitor *visit, void *context);

/* What `open` gave, for a runner that reads more than frames. NULL for another interpreter. */
void *runtime_layout(Runtime *runtime, const Interpreter *interpreter, MemoryReader *reader);

/* The version that could not be read, or NULL. */
const char *runtime_unknown_version(const Runtime *runtime);
