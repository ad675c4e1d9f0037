/* The Java frames of a thread that has left Java code, as one in a system call has. For x86-64. */
#pragma once

#include "stack/jvm_layout.h"

/* Where a frame lies. That stays true until it returns, whatever its thread is doing. */
typedef struct {
    uint64_t sp;
    uint64_t return_slot; /* holds the address at which it will go on; 0 if the JVM holds that */
} JvmPlace;

typedef struct {
    uint64_t method;
    JvmPlace place;
    uint64_t fp;
    bool is_compiled;
    uint64_t code_offset; /* these two are for a compiled frame */
    uint64_t locals;
} JvmFrame;

/* Is lent each frame, the innermost first. Returns whether it wants the next. */
typedef bool JvmFrameVisitor(void *context, const JvmFrame *frame);

/* Walks the reader's thread. A virtual thread may have left its outer frames on the heap. */
void jvm_walk_thread(const Jvm *jvm, JvmFrameVisitor *visit, void *context);

/* Walks from a frame that was seen earlier, in any thread. If that has returned, anything is seen.
 */
void jvm_walk_from(const Jvm *jvm, JvmPlace place, JvmFrameVisitor *visit, void *context);

/* These two give 0 if they cannot tell. */
unsigned jvm_frame_line(const Jvm *jvm, const JvmFrame *frame);
uint64_t jvm_frame_object(const Jvm *jvm, const JvmFrame *frame, unsigned local);
