#include "stack/jvm_compiled.h"

#include "base/text.h"
#include "stack/jvm_object.h"

enum {
    MOST_HEAPS = 8,
    MOST_HOPS = 4096,
    FREE_SEGMENT = 0xff,
};

/* A map has a byte for each segment, which says how far to go back toward the start of its block.
 */
static uint64_t find_in_heap(const Jvm *jvm, uint64_t heap, uint64_t pc)
{
    const uint64_t memory = heap + jvm_fact(jvm, JVM_HEAP_MEMORY);
    const uint64_t low = jvm_u64(jvm, memory, JVM_SPACE_LOW);
    if (pc < low || pc >= jvm_u64(jvm, memory, JVM_SPACE_HIGH))
        return 0;
    const uint64_t map = jvm_u64(jvm, heap + jvm_fact(jvm, JVM_HEAP_SEGMENT_MAP), JVM_SPACE_LOW);
    const unsigned bits = jvm_u32(jvm, heap, JVM_HEAP_SEGMENT_BITS) & 31;
    uint64_t segment = (pc - low) >> bits;
    for (size_t i = 0; i < MOST_HOPS; i++) {
        const uint8_t hop = reader_u8(jvm->reader, map + segment);
        if (hop == 0)
            return low + (segment << bits) + jvm_fact(jvm, JVM_HEAP_BLOCK_SIZE);
        if (hop == FREE_SEGMENT || hop > segment)
            break;
        segment -= hop;
    }
    return 0;
}

uint64_t jvm_find_blob(const Jvm *jvm, uint64_t pc)
{
    if (jvm->layout->has[JVM_ONLY_HEAP])
        return find_in_heap(jvm, jvm_u64(jvm, 0, JVM_ONLY_HEAP), pc);
    const uint64_t list = jvm_u64(jvm, 0, JVM_HEAPS);
    const uint64_t heaps = jvm_u64(jvm, list, JVM_GROWABLE_DATA);
    const uint32_t count = jvm_u32(jvm, list, JVM_GROWABLE_LENGTH);
    uint64_t blob = 0;
    for (size_t i = 0; !blob && i < count && i < MOST_HEAPS; i++)
        blob = find_in_heap(jvm, reader_u64(jvm->reader, heaps + i * sizeof heaps), pc);
    return blob;
}

bool jvm_blob_is_method(const Jvm *jvm, uint64_t blob)
{
    char name[sizeof "nmethod"];
    reader_bytes(jvm->reader, jvm_u64(jvm, blob, JVM_BLOB_NAME), name, sizeof name);
    return memcmp(name, "nmethod", sizeof name) == 0;
}

/* The notes were part of the blob until Java 23 moved them out. */
static uint64_t notes_address(const Jvm *jvm, uint64_t blob, JvmFact offset)
{
    const bool is_apart = jvm->layout->has[JVM_COMPILED_IMMUTABLE_DATA];
    return (is_apart ? jvm_u64(jvm, blob, JVM_COMPILED_IMMUTABLE_DATA) : blob) +
           jvm_u32(jvm, blob, offset);
}

uint32_t jvm_find_scope(const Jvm *jvm, uint64_t blob, uint64_t pc)
{
    const bool *const has = jvm->layout->has;
    const uint64_t code = has[JVM_BLOB_CODE_ADDRESS]
                              ? jvm_u64(jvm, blob, JVM_BLOB_CODE_ADDRESS)
                              : blob + jvm_u32(jvm, blob, JVM_BLOB_CODE_OFFSET);
    const uint64_t sites = notes_address(jvm, blob, JVM_COMPILED_SITES);
    const uint64_t end = notes_address(
        jvm, blob,
        has[JVM_COMPILED_IMMUTABLE_DATA] ? JVM_COMPILED_SCOPES_OFFSET : JVM_COMPILED_DEPENDENCIES);
    const uint64_t size = jvm_fact(jvm, JVM_SITE_SIZE);
    for (uint64_t low = 0, high = size ? (end - sites) / size : 0; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        const uint64_t site = sites + middle * size;
        const uint64_t seen = code + (uint64_t)(int32_t)jvm_u32(jvm, site, JVM_SITE_PC);
        if (seen == pc)
            return jvm_u32(jvm, site, JVM_SITE_SCOPE);
        if (seen < pc)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

static uint64_t metadata_address(const Jvm *jvm, uint64_t blob)
{
    if (jvm->layout->has[JVM_BLOB_MUTABLE_DATA])
        return jvm_u64(jvm, blob, JVM_BLOB_MUTABLE_DATA) +
               jvm_u32(jvm, blob, JVM_BLOB_RELOCATION_SIZE);
    if (jvm->layout->has[JVM_COMPILED_IMMUTABLE_DATA])
        return blob + jvm_u32(jvm, blob, JVM_BLOB_DATA_OFFSET) +
               jvm_u16(jvm, blob, JVM_COMPILED_METADATA);
    return blob + jvm_u32(jvm, blob, JVM_COMPILED_METADATA);
}

/* Both the method's index and the offset in its code are stored one higher. */
JvmScope jvm_read_scope(const Jvm *jvm, uint64_t blob, uint32_t scope)
{
    const uint64_t scopes = jvm->layout->has[JVM_COMPILED_SCOPES_ADDRESS]
                                ? jvm_u64(jvm, blob, JVM_COMPILED_SCOPES_ADDRESS)
                                : notes_address(jvm, blob, JVM_COMPILED_SCOPES_OFFSET);
    uint64_t position = scopes + scope;
    const uint32_t caller = jvm_take_number(jvm, &position);
    const uint64_t index = jvm_take_number(jvm, &position);
    const uint32_t offset = jvm_take_number(jvm, &position);
    const uint32_t locals = jvm_take_number(jvm, &position);
    return (JvmScope){
        .method = reader_u64(jvm->reader, metadata_address(jvm, blob) + (index - 1) * sizeof blob),
        .code_offset = offset ? offset - 1 : 0,
        .locals = locals ? scopes + locals : 0,
        .caller = caller,
    };
}

/* A location has a type in four bits, a bit that is set for a register, and then its number. */
static uint64_t object_at(const Jvm *jvm, uint32_t location, uint64_t sp, uint64_t fp)
{
    enum {
        FRAME_POINTER = 10 /* the only register that a call preserves */
    };
    const uint64_t type = location & 15;
    const bool is_register = location & 16;
    const uint64_t number = location >> 5;
    const bool is_narrow = type == jvm_fact(jvm, JVM_LOCATION_NARROW_REFERENCE);
    if ((!is_narrow && type != jvm_fact(jvm, JVM_LOCATION_REFERENCE)) ||
        (is_register && number != FRAME_POINTER))
        return 0;
    const uint64_t value =
        is_register ? fp : reader_u64(jvm->reader, sp + number * sizeof(uint32_t));
    return is_narrow ? jvm_widen_reference(jvm, (uint32_t)value) : value;
}

uint64_t jvm_compiled_local(const Jvm *jvm, uint64_t locals, unsigned index, uint64_t sp,
                            uint64_t fp)
{
    enum {
        LOCATION = 0,
        INTEGER = 1,
        CONSTANT_OBJECT = 2,
        REMOVED_OBJECT = 6
    };
    if (!locals || jvm_take_number(jvm, &locals) <= index)
        return 0;
    for (unsigned i = 0; i <= index; i++) {
        const uint32_t kind = jvm_take_number(jvm, &locals);
        const uint32_t detail = jvm_take_number(jvm, &locals);
        if (kind == LOCATION && i == index)
            return object_at(jvm, detail, sp, fp);
        /* The other kinds are longer, and no caller asks for a variable behind one. */
        if (kind != LOCATION && kind != INTEGER && kind != CONSTANT_OBJECT &&
            kind != REMOVED_OBJECT)
            break;
    }
    return 0;
}
