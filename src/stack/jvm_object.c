#include "stack/jvm_object.h"

#include "base/text.h"
#include "stack/jvm_class.h"

enum {
    MOST_FLAGS = 8192,
    MOST_FIELDS = 4096,
    MOST_SUPERCLASSES = 64,
    LONGEST_STRING = 4096,
    MARK_SIZE = 8,
    COMPACT_CLASS_SHIFT = 42,
    STATIC = 0x8,
};

static const JvmObjectFormat *object_format(const Jvm *jvm)
{
    JvmObjectFormat *const format = &jvm->layout->object_format;
    const uint64_t count = format->is_known ? 0 : jvm_u64(jvm, 0, JVM_FLAG_COUNT);
    for (size_t i = 0; i < count && i < MOST_FLAGS; i++) {
        const uint64_t flag = jvm_u64(jvm, 0, JVM_FLAGS) + i * jvm_fact(jvm, JVM_FLAG_SIZE);
        const uint64_t name_address = jvm_u64(jvm, flag, JVM_FLAG_NAME);
        AUTO_FREE char *name = name_address ? reader_string(jvm->reader, name_address) : NULL;
        bool *const setting =
            !name                                           ? NULL
            : same_text(name, "UseCompressedOops")          ? &format->has_narrow_references
            : same_text(name, "UseCompressedClassPointers") ? &format->has_narrow_classes
            : same_text(name, "UseCompactObjectHeaders")    ? &format->has_compact_headers
            : is_one_of(name, "UseZGC UseShenandoahGC")     ? &format->has_concurrent_moves
                                                            : NULL;
        if (setting && reader_u8(jvm->reader, jvm_u64(jvm, flag, JVM_FLAG_VALUE)))
            *setting = true;
    }
    format->is_known |= !jvm->reader->has_failed;
    return format;
}

bool jvm_objects_are_readable(const Jvm *jvm)
{
    const JvmObjectFormat *const format = object_format(jvm);
    return format->is_known && !format->has_concurrent_moves;
}

static uint64_t widen(const Jvm *jvm, uint64_t narrow, JvmFact base, JvmFact shift)
{
    return narrow ? jvm_u64(jvm, 0, base) + (narrow << (jvm_u32(jvm, 0, shift) & 31)) : 0;
}

uint64_t jvm_widen_reference(const Jvm *jvm, uint32_t reference)
{
    return widen(jvm, reference, JVM_REFERENCE_BASE, JVM_REFERENCE_SHIFT);
}

uint64_t jvm_object_class(const Jvm *jvm, uint64_t object)
{
    const JvmObjectFormat *const format = object_format(jvm);
    if (!object)
        return 0;
    if (!format->has_narrow_classes)
        return reader_u64(jvm->reader, object + MARK_SIZE);
    const uint64_t narrow = format->has_compact_headers
                                ? reader_u64(jvm->reader, object) >> COMPACT_CLASS_SHIFT
                                : reader_u32(jvm->reader, object + MARK_SIZE);
    return widen(jvm, narrow, JVM_CLASS_BASE, JVM_CLASS_SHIFT);
}

typedef struct {
    uint32_t name; /* an index in the constant pool */
    uint32_t offset;
    uint32_t access;
} Field;

static Field take_table_field(const Jvm *jvm, uint64_t *position)
{
    uint16_t slots[6];
    reader_bytes(jvm->reader, *position, slots, sizeof slots);
    *position += sizeof slots;
    return (Field){slots[1], ((uint32_t)slots[5] << 16 | slots[4]) >> 2, slots[0]};
}

static Field take_stream_field(const Jvm *jvm, uint64_t *position)
{
    enum {
        ADD_A_NUMBER = 0x15 /* the flags for an initial value, a generic type and padding */
    };
    uint32_t numbers[5];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = jvm_take_number(jvm, position);
    for (int left = __builtin_popcount(numbers[4] & ADD_A_NUMBER); left > 0; left--)
        jvm_take_number(jvm, position);
    return (Field){numbers[0], numbers[2], numbers[3]};
}

static uint32_t declared_field_offset(const Jvm *jvm, uint64_t class, const char *name)
{
    const bool is_stream = jvm->layout->has[JVM_CLASS_FIELD_STREAM];
    uint64_t position =
        JVM_ARRAY_OF_NUMBERS +
        jvm_u64(jvm, class, is_stream ? JVM_CLASS_FIELD_STREAM : JVM_CLASS_FIELD_TABLE);
    const uint32_t count =
        is_stream ? jvm_take_number(jvm, &position) : jvm_u16(jvm, class, JVM_CLASS_FIELD_COUNT);
    if (is_stream) /* the count of the fields that the JVM adds */
        jvm_take_number(jvm, &position);
    for (size_t i = 0; i < count && i < MOST_FIELDS && !jvm->reader->has_failed; i++) {
        const Field field = (is_stream ? take_stream_field : take_table_field)(jvm, &position);
        AUTO_FREE char *seen = jvm_pool_text(jvm, jvm_u64(jvm, class, JVM_CLASS_POOL), field.name);
        if (!(field.access & STATIC) && same_optional(seen, name))
            return field.offset;
    }
    return 0;
}

/* Returns 0 if there is no such field. */
static uint64_t field_address(const Jvm *jvm, uint64_t object, const char *name)
{
    uint64_t class = jvm_object_class(jvm, object);
    if (!class)
        return 0;
    /* Another class can come to lie where an unloaded one was. */
    const uint64_t identity[] = {class, jvm_u64(jvm, class, JVM_CLASS_NAME)};
    AUTO_BUFFER Buffer bytes = {0};
    buffer_append(&bytes, identity, sizeof identity);
    buffer_append_text(&bytes, name);
    const Key key = {bytes.data, bytes.length};
    uintptr_t offset = (uintptr_t)map_get(&jvm->layout->field_offsets, key);
    for (size_t i = 0; !offset && class && i < MOST_SUPERCLASSES; i++) {
        offset = declared_field_offset(jvm, class, name);
        class = jvm_u64(jvm, class, JVM_CLASS_SUPER);
        if (offset)
            map_put(&jvm->layout->field_offsets, key, (void *)offset);
    }
    return offset ? object + offset : 0;
}

uint64_t jvm_object_field(const Jvm *jvm, uint64_t object, const char *name)
{
    const uint64_t address = field_address(jvm, object, name);
    if (!address)
        return 0;
    return object_format(jvm)->has_narrow_references
               ? jvm_widen_reference(jvm, reader_u32(jvm->reader, address))
               : reader_u64(jvm->reader, address);
}

/* Java 8 has an array of UTF-16 units. Later ones have bytes, which may be Latin-1 instead. */
char *jvm_object_text(const Jvm *jvm, uint64_t object, const char *name)
{
    const JvmObjectFormat *const format = object_format(jvm);
    const unsigned version = jvm->layout->version;
    const uint64_t string = jvm_object_field(jvm, object, name);
    const uint64_t array = jvm_object_field(jvm, string, "value");
    if (!array)
        return NULL;
    const bool is_wide =
        version == 8 || reader_u8(jvm->reader, field_address(jvm, string, "coder"));
    const uint64_t class_size = format->has_narrow_classes ? sizeof(uint32_t) : sizeof(uint64_t);
    const uint64_t length_address =
        array + MARK_SIZE + (format->has_compact_headers ? 0 : class_size);
    const size_t size = (size_t)reader_u32(jvm->reader, length_address) << (version == 8);
    const uint64_t padding = !format->has_narrow_classes && version < 23 ? sizeof(uint32_t) : 0;
    AUTO_FREE char *units =
        size <= LONGEST_STRING
            ? reader_text(jvm->reader, length_address + sizeof(uint32_t) + padding, size)
            : NULL;
    AUTO_BUFFER Buffer utf8 = {0};
    const Encoding encoding = {.width = is_wide ? 2 : 1};
    return units && append_as_utf8(&utf8, units, size, encoding) ? buffer_take(&utf8) : NULL;
}
