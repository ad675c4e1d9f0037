#include "stack/jvm_layout.h"

#include "base/text.h"
#include "stack/loaded_file.h"
#include "tracee/tracee.h"

enum {
    OLDEST_VERSION = 8,
    NEWEST_VERSION = 25,
    MOST_ENTRIES = 8192,
};

/* The names that each fact has had, and the versions that have it, if not all do. */
static const struct {
    const char *names;
    unsigned from, until;
} sources[JVM_FACT_COUNT] = {
    [JVM_RELEASE] = {"Abstract_VM_Version::_s_vm_release"},
    [JVM_FIRST_THREAD] = {"Threads::_thread_list", .until = 12},
    [JVM_THREAD_LIST] = {"ThreadsSMRSupport::_java_thread_list", .from = 13},
    [JVM_LIST_LENGTH] = {"ThreadsList::_length", .from = 13},
    [JVM_LIST_THREADS] = {"ThreadsList::_threads", .from = 13},
    [JVM_THREAD_NEXT] = {"JavaThread::_next", .until = 12},
    [JVM_THREAD_OS_THREAD] = {"JavaThread::_osthread Thread::_osthread"},
    [JVM_THREAD_ANCHOR] = {"JavaThread::_anchor"},
    [JVM_THREAD_STACK_BASE] = {"JavaThread::_stack_base"},
    [JVM_THREAD_STACK_SIZE] = {"JavaThread::_stack_size"},
    [JVM_OS_THREAD_PTHREAD] = {"OSThread::_pthread_id"},
    [JVM_ANCHOR_SP] = {"JavaFrameAnchor::_last_Java_sp"},
    [JVM_ANCHOR_FP] = {"JavaFrameAnchor::_last_Java_fp"},
    [JVM_ANCHOR_PC] = {"JavaFrameAnchor::_last_Java_pc"},
    [JVM_CALL_STUB_RETURN] = {"StubRoutines::_call_stub_return_address"},
    [JVM_CALL_WRAPPER_SLOT] = {"frame::entry_frame_call_wrapper_offset"},
    [JVM_CALL_WRAPPER_ANCHOR] = {"JavaCallWrapper::_anchor"},
    [JVM_INTERPRETER_CODE] = {"AbstractInterpreter::_code"},
    [JVM_QUEUE_BUFFER] = {"StubQueue::_stub_buffer"},
    [JVM_QUEUE_LIMIT] = {"StubQueue::_buffer_limit"},

    [JVM_ONLY_HEAP] = {"CodeCache::_heap", .until = 8},
    [JVM_HEAPS] = {"CodeCache::_heaps", .from = 9},
    [JVM_GROWABLE_LENGTH] = {"GenericGrowableArray::_len GrowableArrayBase::_len"},
    [JVM_GROWABLE_DATA] = {"GrowableArray<int>::_data"},
    [JVM_HEAP_MEMORY] = {"CodeHeap::_memory"},
    [JVM_HEAP_SEGMENT_MAP] = {"CodeHeap::_segmap"},
    [JVM_HEAP_SEGMENT_BITS] = {"CodeHeap::_log2_segment_size"},
    [JVM_SPACE_LOW] = {"VirtualSpace::_low"},
    [JVM_SPACE_HIGH] = {"VirtualSpace::_high"},
    [JVM_HEAP_BLOCK_SIZE] = {"HeapBlock"},
    [JVM_BLOB_NAME] = {"CodeBlob::_name"},
    [JVM_BLOB_FRAME_WORDS] = {"CodeBlob::_frame_size"},
    [JVM_BLOB_CODE_ADDRESS] = {"CodeBlob::_code_begin", .from = 9, .until = 22},
    [JVM_BLOB_CODE_OFFSET] = {"CodeBlob::_code_offset", .from = 23},
    [JVM_BLOB_DATA_OFFSET] = {"CodeBlob::_data_offset"},
    [JVM_BLOB_MUTABLE_DATA] = {"CodeBlob::_mutable_data", .from = 25},
    [JVM_BLOB_RELOCATION_SIZE] = {"CodeBlob::_relocation_size", .from = 25},
    [JVM_COMPILED_STUBS] = {"nmethod::_stub_offset"},
    [JVM_COMPILED_ORIGINAL_PC] = {"nmethod::_orig_pc_offset"},
    [JVM_COMPILED_IMMUTABLE_DATA] = {"nmethod::_immutable_data", .from = 23},
    [JVM_COMPILED_METADATA] = {"nmethod::_metadata_offset", .until = 24},
    [JVM_COMPILED_SITES] = {"nmethod::_scopes_pcs_offset"},
    [JVM_COMPILED_DEPENDENCIES] = {"nmethod::_dependencies_offset", .until = 22},
    [JVM_COMPILED_SCOPES_ADDRESS] = {"CompiledMethod::_scopes_data_begin", .from = 9, .until = 22},
    [JVM_COMPILED_SCOPES_OFFSET] = {"nmethod::_scopes_data_offset", .from = 23},
    [JVM_SITE_SIZE] = {"PcDesc"},
    [JVM_SITE_PC] = {"PcDesc::_pc_offset"},
    [JVM_SITE_SCOPE] = {"PcDesc::_scope_decode_offset"},
    [JVM_LOCATION_REFERENCE] = {"Location::oop"},
    [JVM_LOCATION_NARROW_REFERENCE] = {"Location::narrowoop"},

    [JVM_METHOD_BODY] = {"Method::_constMethod"},
    [JVM_BODY_SIZE] = {"ConstMethod"},
    [JVM_BODY_WORDS] = {"ConstMethod::_constMethod_size"},
    [JVM_BODY_POOL] = {"ConstMethod::_constants"},
    [JVM_BODY_FLAGS] = {"ConstMethod::_flags ConstMethod::_flags._flags"},
    [JVM_BODY_CODE_SIZE] = {"ConstMethod::_code_size"},
    [JVM_BODY_NAME] = {"ConstMethod::_name_index"},
    [JVM_BODY_SIGNATURE] = {"ConstMethod::_signature_index"},
    [JVM_HAS_LINES] = {"ConstMethod::_has_linenumber_table "
                       "ConstMethodFlags::_misc_has_linenumber_table"},
    [JVM_HAS_ANNOTATIONS] = {"ConstMethod::_has_method_annotations "
                             "ConstMethodFlags::_misc_has_method_annotations"},
    [JVM_POOL_SIZE] = {"ConstantPool"},
    [JVM_POOL_CLASS] = {"ConstantPool::_pool_holder"},
    [JVM_POOL_SOURCE_FILE] = {"ConstantPool::_source_file_name_index", .from = 15},
    [JVM_SYMBOL_LENGTH] = {"Symbol::_length"},
    [JVM_SYMBOL_TEXT] = {"Symbol::_body"},
    [JVM_CLASS_NAME] = {"Klass::_name"},
    [JVM_CLASS_ACCESS] = {"Klass::_access_flags"},
    [JVM_CLASS_SUPER] = {"Klass::_super"},
    [JVM_CLASS_SUBCLASS] = {"Klass::_subklass"},
    [JVM_CLASS_POOL] = {"InstanceKlass::_constants"},
    [JVM_CLASS_METHODS] = {"InstanceKlass::_methods"},
    [JVM_CLASS_SOURCE_FILE] = {"InstanceKlass::_source_file_name_index", .until = 14},
    [JVM_CLASS_FIELD_TABLE] = {"InstanceKlass::_fields", .until = 20},
    [JVM_CLASS_FIELD_COUNT] = {"InstanceKlass::_java_fields_count", .until = 20},
    [JVM_CLASS_FIELD_STREAM] = {"InstanceKlass::_fieldinfo_stream", .from = 21},

    [JVM_FLAGS] = {"Flag::flags JVMFlag::flags"},
    [JVM_FLAG_COUNT] = {"Flag::numFlags JVMFlag::numFlags"},
    [JVM_FLAG_SIZE] = {"Flag JVMFlag"},
    [JVM_FLAG_NAME] = {"Flag::_name JVMFlag::_name"},
    [JVM_FLAG_VALUE] = {"Flag::_addr JVMFlag::_addr"},
    [JVM_REFERENCE_BASE] = {"Universe::_narrow_oop._base CompressedOops::_narrow_oop._base "
                            "CompressedOops::_base"},
    [JVM_REFERENCE_SHIFT] = {"Universe::_narrow_oop._shift CompressedOops::_narrow_oop._shift "
                             "CompressedOops::_shift"},
    [JVM_CLASS_BASE] = {"Universe::_narrow_klass._base CompressedKlassPointers::_base "
                        "CompressedKlassPointers::_narrow_klass._base"},
    [JVM_CLASS_SHIFT] = {"Universe::_narrow_klass._shift CompressedKlassPointers::_shift "
                         "CompressedKlassPointers::_narrow_klass._shift"},
};

typedef struct {
    const LoadedFile *file;
    MemoryReader *reader;
    JvmLayout *layout;
    Map facts_by_name; /* each leads into the layout's `facts` */
} Tables;

/* The variables that describe a table have names such as gHotSpotVMTypeEntrySizeOffset. */
static uint64_t table_variable(const Tables *tables, const char *table, const char *suffix)
{
    AUTO_FREE char *name = format_text("gHotSpotVM%s%s", table, suffix);
    return reader_u64(tables->reader, loaded_file_symbol(tables->file, name));
}

static void learn(const Tables *tables, const char *name, uint64_t value)
{
    uint64_t *const fact = name ? map_get(&tables->facts_by_name, text_key(name)) : NULL;
    if (!fact)
        return;
    *fact = value;
    tables->layout->has[fact - tables->layout->facts] = true;
}

static void read_members(const Tables *tables)
{
    MemoryReader *const reader = tables->reader;
    const uint64_t stride = table_variable(tables, "Struct", "EntryArrayStride");
    const uint64_t type_at = table_variable(tables, "Struct", "EntryTypeNameOffset");
    const uint64_t member_at = table_variable(tables, "Struct", "EntryFieldNameOffset");
    const uint64_t is_static_at = table_variable(tables, "Struct", "EntryIsStaticOffset");
    const uint64_t offset_at = table_variable(tables, "Struct", "EntryOffsetOffset");
    const uint64_t address_at = table_variable(tables, "Struct", "EntryAddressOffset");
    uint64_t entry = table_variable(tables, "Struct", "s");
    for (size_t i = 0; i < MOST_ENTRIES && reader_u64(reader, entry + type_at); i++) {
        AUTO_FREE char *type = reader_string(reader, reader_u64(reader, entry + type_at));
        AUTO_FREE char *member = reader_string(reader, reader_u64(reader, entry + member_at));
        AUTO_FREE char *name = type && member ? format_text("%s::%s", type, member) : NULL;
        const bool is_static = reader_u32(reader, entry + is_static_at);
        learn(tables, name, reader_u64(reader, entry + (is_static ? address_at : offset_at)));
        entry += stride;
    }
}

/* The sizes of types and the constants all fit 32 bits, and some constants are negative. */
static void read_numbers(const Tables *tables, const char *table, const char *name_variable,
                         const char *number_variable)
{
    MemoryReader *const reader = tables->reader;
    const uint64_t stride = table_variable(tables, table, "EntryArrayStride");
    const uint64_t name_at = table_variable(tables, table, name_variable);
    const uint64_t number_at = table_variable(tables, table, number_variable);
    uint64_t entry = table_variable(tables, table, "s");
    for (size_t i = 0; i < MOST_ENTRIES && reader_u64(reader, entry + name_at); i++) {
        AUTO_FREE char *name = reader_string(reader, reader_u64(reader, entry + name_at));
        learn(tables, name, (uint64_t)(int32_t)reader_u32(reader, entry + number_at));
        entry += stride;
    }
}

static void read_tables(const LoadedFile *file, MemoryReader *reader, JvmLayout *layout)
{
    Tables tables = {.file = file, .reader = reader, .layout = layout};
    for (JvmFact fact = 0; fact < JVM_FACT_COUNT; fact++) {
        AUTO_LIST StringList names = {0};
        list_add_split(&names, sources[fact].names, " ");
        for (size_t i = 0; i < names.count; i++)
            map_put(&tables.facts_by_name, text_key(names.items[i]), &layout->facts[fact]);
    }
    read_members(&tables);
    read_numbers(&tables, "Type", "EntryTypeNameOffset", "EntrySizeOffset");
    read_numbers(&tables, "IntConstant", "EntryNameOffset", "EntryValueOffset");
    map_free(&tables.facts_by_name, NULL);
}

/* Until Java 8, HotSpot had numbers of its own, which were 17 higher. */
static unsigned read_version(const Jvm *jvm)
{
    AUTO_FREE char *release = reader_string(jvm->reader, jvm_u64(jvm, 0, JVM_RELEASE));
    const unsigned number = release ? (unsigned)strtoul(release, NULL, 10) : 0;
    return jvm->layout->has[JVM_ONLY_HEAP] && number > 17 ? number - 17 : number;
}

static bool is_readable(const JvmLayout *layout)
{
    const unsigned version = layout->version;
    for (JvmFact fact = 0; fact < JVM_FACT_COUNT; fact++)
        if (!layout->has[fact] && version >= sources[fact].from &&
            (!sources[fact].until || version <= sources[fact].until))
            return false;
    return version >= OLDEST_VERSION && version <= NEWEST_VERSION;
}

void *jvm_layout_open(MemoryReader *reader, char **ret_unknown_version)
{
    LoadedFile file;
    if (!loaded_file_open(reader->tid, "libjvm.so", "JNI_CreateJavaVM", &file))
        return NULL;
    JvmLayout layout = {0};
    const bool is_hotspot = loaded_file_symbol(&file, "gHotSpotVMStructs");
    if (is_hotspot)
        read_tables(&file, reader, &layout);
    loaded_file_close(&file);
    if (reader->has_failed) /* the library is not relocated yet */
        return NULL;
    layout.version = layout.has[JVM_RELEASE] ? read_version(&(Jvm){&layout, reader}) : 0;
    if (!layout.version)
        *ret_unknown_version = copy_text("a JVM other than HotSpot");
    else if (!abi_is_present(ABI_X86_64)) /* the tables do not describe the frames themselves */
        *ret_unknown_version = format_text("Java %u on this processor", layout.version);
    else if (!is_readable(&layout))
        *ret_unknown_version = format_text("Java %u", layout.version);
    else
        return memcpy(NEW(JvmLayout), &layout, sizeof layout);
    return NULL;
}

void jvm_layout_close(void *layout)
{
    JvmLayout *const closed = layout;
    map_free(&closed->threads, NULL);
    map_free(&closed->methods, free);
    map_free(&closed->field_offsets, NULL);
    free(closed);
}

/* A byte below 192 is the last. From Java 20 on each is one higher, so that none is zero. */
uint32_t jvm_take_number(const Jvm *jvm, uint64_t *position)
{
    const uint32_t bias = jvm->layout->version >= 20;
    uint32_t number = 0;
    for (unsigned shift = 0; shift <= 24; shift += 6) {
        const uint32_t byte = reader_u8(jvm->reader, (*position)++);
        number += (byte - bias) << shift;
        if (byte < 192)
            break;
    }
    return jvm->reader->has_failed ? 0 : number;
}
