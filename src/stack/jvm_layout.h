/* Where HotSpot keeps things, from the tables in which it describes itself for debuggers. */
#pragma once

#include "base/map.h"
#include "tracee/memory_reader.h"

/* A member's offset, a static member's address, a type's size, or a constant. */
typedef enum {
    JVM_RELEASE,
    JVM_FIRST_THREAD,
    JVM_THREAD_LIST,
    JVM_LIST_LENGTH,
    JVM_LIST_THREADS,
    JVM_THREAD_NEXT,
    JVM_THREAD_OS_THREAD,
    JVM_THREAD_ANCHOR,
    JVM_THREAD_STACK_BASE,
    JVM_THREAD_STACK_SIZE,
    JVM_OS_THREAD_PTHREAD,
    JVM_ANCHOR_SP,
    JVM_ANCHOR_FP,
    JVM_ANCHOR_PC,
    JVM_CALL_STUB_RETURN,
    JVM_CALL_WRAPPER_SLOT,
    JVM_CALL_WRAPPER_ANCHOR,
    JVM_INTERPRETER_CODE,
    JVM_QUEUE_BUFFER,
    JVM_QUEUE_LIMIT,

    JVM_ONLY_HEAP,
    JVM_HEAPS,
    JVM_GROWABLE_LENGTH,
    JVM_GROWABLE_DATA,
    JVM_HEAP_MEMORY,
    JVM_HEAP_SEGMENT_MAP,
    JVM_HEAP_SEGMENT_BITS,
    JVM_SPACE_LOW,
    JVM_SPACE_HIGH,
    JVM_HEAP_BLOCK_SIZE,
    JVM_BLOB_NAME,
    JVM_BLOB_FRAME_WORDS,
    JVM_BLOB_CODE_ADDRESS,
    JVM_BLOB_CODE_OFFSET,
    JVM_BLOB_DATA_OFFSET,
    JVM_BLOB_MUTABLE_DATA,
    JVM_BLOB_RELOCATION_SIZE,
    JVM_COMPILED_STUBS,
    JVM_COMPILED_ORIGINAL_PC,
    JVM_COMPILED_IMMUTABLE_DATA,
    JVM_COMPILED_METADATA,
    JVM_COMPILED_SITES,
    JVM_COMPILED_DEPENDENCIES,
    JVM_COMPILED_SCOPES_ADDRESS,
    JVM_COMPILED_SCOPES_OFFSET,
    JVM_SITE_SIZE,
    JVM_SITE_PC,
    JVM_SITE_SCOPE,
    JVM_LOCATION_REFERENCE,
    JVM_LOCATION_NARROW_REFERENCE,

    JVM_METHOD_BODY,
    JVM_BODY_SIZE,
    JVM_BODY_WORDS,
    JVM_BODY_POOL,
    JVM_BODY_FLAGS,
    JVM_BODY_CODE_SIZE,
    JVM_BODY_NAME,
    JVM_BODY_SIGNATURE,
    JVM_HAS_LINES,
    JVM_HAS_ANNOTATIONS,
    JVM_POOL_SIZE,
    JVM_POOL_CLASS,
    JVM_POOL_SOURCE_FILE,
    JVM_SYMBOL_LENGTH,
    JVM_SYMBOL_TEXT,
    JVM_CLASS_NAME,
    JVM_CLASS_ACCESS,
    JVM_CLASS_SUPER,
    JVM_CLASS_SUBCLASS,
    JVM_CLASS_POOL,
    JVM_CLASS_METHODS,
    JVM_CLASS_SOURCE_FILE,
    JVM_CLASS_FIELD_TABLE,
    JVM_CLASS_FIELD_COUNT,
    JVM_CLASS_FIELD_STREAM,

    JVM_FLAGS,
    JVM_FLAG_COUNT,
    JVM_FLAG_SIZE,
    JVM_FLAG_NAME,
    JVM_FLAG_VALUE,
    JVM_REFERENCE_BASE,
    JVM_REFERENCE_SHIFT,
    JVM_CLASS_BASE,
    JVM_CLASS_SHIFT,
    JVM_FACT_COUNT,
} JvmFact;

/* HotSpot's own arrays start with a 32-bit length. */
enum {
    JVM_ARRAY_OF_NUMBERS = 4,
    JVM_ARRAY_OF_POINTERS = 8,
};

/* How objects are laid out, which the JVM decides as it starts. */
typedef struct {
    bool is_known;
    bool has_narrow_references;
    bool has_narrow_classes;
    bool has_compact_headers;
    bool has_concurrent_moves;
} JvmObjectFormat;

typedef struct {
    unsigned version;
    uint64_t facts[JVM_FACT_COUNT];
    bool has[JVM_FACT_COUNT];

    /* What has been read so far. */
    JvmObjectFormat object_format;
    Map threads;
    Map methods;
    Map field_offsets;
} JvmLayout;

/* A JVM during one stop. */
typedef struct {
    JvmLayout *layout;
    MemoryReader *reader;
} Jvm;

/* As an Interpreter's `open` and `close`. */
void *jvm_layout_open(MemoryReader *reader, char **ret_unknown_version);
void jvm_layout_close(void *layout);

static inline uint64_t jvm_fact(const Jvm *jvm, JvmFact fact)
{
    return jvm->layout->facts[fact];
}

/* These read a member of the structure at `base`, which is 0 for a static member. */
static inline uint64_t jvm_u64(const Jvm *jvm, uint64_t base, JvmFact member)
{
    return reader_u64(jvm->reader, base + jvm_fact(jvm, member));
}

static inline uint32_t jvm_u32(const Jvm *jvm, uint64_t base, JvmFact member)
{
    return reader_u32(jvm->reader, base + jvm_fact(jvm, member));
}

static inline uint16_t jvm_u16(const Jvm *jvm, uint64_t base, JvmFact member)
{
    return reader_u16(jvm->reader, base + jvm_fact(jvm, member));
}

/* Reads a number of HotSpot's variable-length encoding, and moves past it. */
uint32_t jvm_take_number(const Jvm *jvm, uint64_t *position);
