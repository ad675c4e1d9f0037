/* HotSpot, the JVM of OpenJDK. A frame's file is only what its class knows, as in "pkg/File.java".
 */
#include "stack/interpreter.h"

#include "stack/jvm_class.h"
#include "stack/jvm_frames.h"

typedef struct {
    Jvm jvm;
    FrameVisitor *visit;
    void *context;
} Walk;

static bool describe_frame(void *context, const JvmFrame *frame)
{
    const Walk *const walk = context;
    const Jvm *const jvm = &walk->jvm;
    Frame seen = {.function = jvm_method_full_name(jvm, frame->method),
                  .file = jvm_class_file(jvm, jvm_method_class(jvm, frame->method)),
                  .line = jvm_frame_line(jvm, frame)};
    const bool goes_on = !jvm->reader->has_failed && walk->visit(walk->context, &seen);
    frame_free(&seen);
    return goes_on;
}

static void walk_jvm(void *layout, MemoryReader *reader, const Tracee *tracee, FrameVisitor *visit,
                     void *context)
{
    (void)tracee;
    Walk walk = {{layout, reader}, visit, context};
    jvm_walk_thread(&walk.jvm, describe_frame, &walk);
}

const Interpreter jvm_interpreter = {
    .programs = "java",
    .open = jvm_layout_open,
    .walk = walk_jvm,
    .close = jvm_layout_close,
};
