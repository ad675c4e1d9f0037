#include "stack/jvm_frames.h"

#include "stack/interpreter.h"
#include "stack/jvm_class.h"
#include "stack/jvm_compiled.h"
#include "stack/jvm_object.h"
#include "tracee/registers.h"

enum {
    MOST_THREADS = 65536,
    THREAD_SEARCHES = 3,
    WORD = 8,
};

/* The words of an interpreted frame, from its frame pointer. */
typedef enum {
    SLOT_CALLER_SP = -1,
    SLOT_METHOD = -3,
    SLOT_LOCALS = -7,
    SLOT_BYTECODE = -8,
} Slot;

static uint64_t read_slot(const Jvm *jvm, uint64_t fp, Slot slot)
{
    const bool lacks_class_slot = jvm->layout->version == 8 && slot < SLOT_METHOD;
    return reader_u64(jvm->reader, fp + (uint64_t)(slot + lacks_class_slot) * WORD);
}

/* The thread pointer is the pthread_t, also in a forked child and in another pid namespace. */
static bool is_thread(const Jvm *jvm, uint64_t thread, uint64_t thread_pointer)
{
    const uint64_t os_thread = jvm_u64(jvm, thread, JVM_THREAD_OS_THREAD);
    const bool is_same = jvm_u64(jvm, os_thread, JVM_OS_THREAD_PTHREAD) == thread_pointer;
    jvm->reader->has_failed = false; /* another thread may just have ended */
    return is_same;
}

static uint64_t search_threads(const Jvm *jvm, uint64_t thread_pointer)
{
    const bool is_array = jvm->layout->has[JVM_THREAD_LIST];
    const uint64_t list = is_array ? jvm_u64(jvm, 0, JVM_THREAD_LIST) : 0;
    const uint64_t array = list ? jvm_u64(jvm, list, JVM_LIST_THREADS) : 0;
    const uint32_t count = list ? jvm_u32(jvm, list, JVM_LIST_LENGTH) : 0;
    for (size_t i = count < MOST_THREADS ? count : 0; i-- > 0;) {
        const uint64_t thread = reader_u64(jvm->reader, array + i * WORD);
        if (is_thread(jvm, thread, thread_pointer))
            return thread;
    }
    uint64_t thread = is_array ? 0 : jvm_u64(jvm, 0, JVM_FIRST_THREAD);
    for (size_t i = 0; thread && i < MOST_THREADS; i++) {
        if (is_thread(jvm, thread, thread_pointer))
            return thread;
        thread = jvm_u64(jvm, thread, JVM_THREAD_NEXT);
    }
    return 0;
}

static bool has_frames(const Jvm *jvm, uint64_t thread)
{
    const uint64_t sp = jvm_u64(jvm, thread + jvm_fact(jvm, JVM_THREAD_ANCHOR), JVM_ANCHOR_SP);
    return jvm_u64(jvm, thread, JVM_THREAD_STACK_BASE) - sp <
           jvm_u64(jvm, thread, JVM_THREAD_STACK_SIZE);
}

/* A new thread often gets an old one's pthread_t, but the old one was left without frames. */
static uint64_t find_thread(const Jvm *jvm)
{
    const uint64_t thread_pointer = registers_thread_pointer(jvm->reader->tid);
    uint64_t thread = (uintptr_t)map_get(&jvm->layout->threads, NUMBER_KEY(thread_pointer));
    if (thread && is_thread(jvm, thread, thread_pointer) && has_frames(jvm, thread))
        return thread;
    thread = 0;
    /* The list can be replaced while it is read. */
    for (size_t i = 0; thread_pointer && !thread && i < THREAD_SEARCHES; i++) {
        *jvm->reader = (MemoryReader){.tid = jvm->reader->tid};
        thread = search_threads(jvm, thread_pointer);
    }
    map_put(&jvm->layout->threads, NUMBER_KEY(thread_pointer), (void *)(uintptr_t)thread);
    return thread;
}

/* A frame of the machine, which may stand for several of Java's, or for none. */
typedef struct {
    JvmPlace place;
    uint64_t fp;
    uint64_t pc; /* 0 ends the walk */
} Cursor;

typedef struct {
    const Jvm *jvm;
    JvmFrameVisitor *visit;
    void *context;
    size_t steps;
} Walk;

static Cursor cursor_at_place(const Jvm *jvm, JvmPlace place)
{
    return (Cursor){place, reader_u64(jvm->reader, place.return_slot - WORD),
                    reader_u64(jvm->reader, place.return_slot)};
}

/* An anchor is where a thread last left Java code. */
static Cursor cursor_at_anchor(const Jvm *jvm, uint64_t anchor)
{
    const uint64_t sp = jvm_u64(jvm, anchor, JVM_ANCHOR_SP);
    const uint64_t pc = jvm_u64(jvm, anchor, JVM_ANCHOR_PC);
    if (!sp)
        return (Cursor){0};
    return (Cursor){{.sp = sp},
                    jvm_u64(jvm, anchor, JVM_ANCHOR_FP),
                    pc ? pc : reader_u64(jvm->reader, sp - WORD)};
}

static bool show(Walk *walk, const JvmFrame *frame)
{
    return !walk->jvm->reader->has_failed && walk->steps++ < DEEPEST_INTERPRETED_WALK &&
           walk->visit(walk->context, frame);
}

static Cursor pass_interpreted(Walk *walk, const Cursor *cursor)
{
    const Jvm *const jvm = walk->jvm;
    const JvmFrame frame = {.method = read_slot(jvm, cursor->fp, SLOT_METHOD),
                            .place = cursor->place,
                            .fp = cursor->fp};
    if (!show(walk, &frame))
        return (Cursor){0};
    return cursor_at_place(
        jvm, (JvmPlace){read_slot(jvm, cursor->fp, SLOT_CALLER_SP), cursor->fp + WORD});
}

static bool show_scopes(Walk *walk, const Cursor *cursor, uint64_t blob)
{
    const Jvm *const jvm = walk->jvm;
    uint64_t pc = cursor->pc;
    /* A frame whose code was thrown away returns to a stub, and keeps the true address. */
    if (pc >= blob + jvm_u32(jvm, blob, JVM_COMPILED_STUBS))
        pc = reader_u64(jvm->reader,
                        cursor->place.sp + jvm_u32(jvm, blob, JVM_COMPILED_ORIGINAL_PC));
    uint32_t next = jvm_find_scope(jvm, blob, pc);
    bool goes_on = next != 0;
    while (next && goes_on) {
        const JvmScope scope = jvm_read_scope(jvm, blob, next);
        goes_on = show(walk, &(JvmFrame){scope.method, cursor->place, cursor->fp, true,
                                         scope.code_offset, scope.locals});
        next = scope.caller;
    }
    return goes_on;
}

static Cursor pass_generated(Walk *walk, const Cursor *cursor)
{
    const Jvm *const jvm = walk->jvm;
    const uint64_t blob = jvm_find_blob(jvm, cursor->pc);
    const int32_t words = blob ? (int32_t)jvm_u32(jvm, blob, JVM_BLOB_FRAME_WORDS) : 0;
    if (words <= 0 || (jvm_blob_is_method(jvm, blob) && !show_scopes(walk, cursor, blob)))
        return (Cursor){0};
    const uint64_t sp = cursor->place.sp + (uint64_t)words * WORD;
    return cursor_at_place(jvm, (JvmPlace){sp, sp - WORD});
}

/* The JVM itself called Java code here, for reflection or to initialise a class. */
static Cursor pass_entry(const Jvm *jvm, const Cursor *cursor)
{
    const uint64_t wrapper =
        reader_u64(jvm->reader, cursor->fp + jvm_fact(jvm, JVM_CALL_WRAPPER_SLOT) * WORD);
    return cursor_at_anchor(jvm, wrapper + jvm_fact(jvm, JVM_CALL_WRAPPER_ANCHOR));
}

static void walk_from(Walk *walk, Cursor cursor)
{
    const Jvm *const jvm = walk->jvm;
    const uint64_t entry = jvm_u64(jvm, 0, JVM_CALL_STUB_RETURN);
    const uint64_t queue = jvm_u64(jvm, 0, JVM_INTERPRETER_CODE);
    const uint64_t interpreter = jvm_u64(jvm, queue, JVM_QUEUE_BUFFER);
    const uint32_t interpreter_size = jvm_u32(jvm, queue, JVM_QUEUE_LIMIT);
    for (size_t i = 0; cursor.pc && !jvm->reader->has_failed && i < DEEPEST_INTERPRETED_WALK; i++) {
        if (cursor.pc == entry)
            cursor = pass_entry(jvm, &cursor);
        else if (cursor.pc - interpreter < interpreter_size)
            cursor = pass_interpreted(walk, &cursor);
        else
            cursor = pass_generated(walk, &cursor);
    }
}

void jvm_walk_thread(const Jvm *jvm, JvmFrameVisitor *visit, void *context)
{
    const uint64_t thread = find_thread(jvm);
    if (thread)
        walk_from(&(Walk){jvm, visit, context, 0},
                  cursor_at_anchor(jvm, thread + jvm_fact(jvm, JVM_THREAD_ANCHOR)));
}

void jvm_walk_from(const Jvm *jvm, JvmPlace place, JvmFrameVisitor *visit, void *context)
{
    walk_from(&(Walk){jvm, visit, context, 0}, cursor_at_place(jvm, place));
}

unsigned jvm_frame_line(const Jvm *jvm, const JvmFrame *frame)
{
    const uint64_t offset = frame->is_compiled ? frame->code_offset
                                               : read_slot(jvm, frame->fp, SLOT_BYTECODE) -
                                                     jvm_method_code(jvm, frame->method);
    return jvm_method_line(jvm, frame->method, offset);
}

uint64_t jvm_frame_object(const Jvm *jvm, const JvmFrame *frame, unsigned local)
{
    if (!jvm_objects_are_readable(jvm))
        return 0;
    if (frame->is_compiled)
        return jvm_compiled_local(jvm, frame->locals, local, frame->place.sp, frame->fp);
    const uint64_t slot = read_slot(jvm, frame->fp, SLOT_LOCALS);
    const uint64_t first = jvm->layout->version >= 21 ? frame->fp + slot * WORD : slot;
    return reader_u64(jvm->reader, first - (uint64_t)local * WORD);
}
