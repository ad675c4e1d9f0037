/* PHP 7.4 to 8.5. The few members that move between versions are found by what they hold. */
#include "stack/php.h"

#include "base/text.h"
#include "stack/loaded_file.h"

/* Offsets that are the same in all these versions. */
enum {
    COUNTED_TYPE = 4,
    STRING_LENGTH = 16,
    STRING_DATA = 24,
    VALUE_TYPE = 8,
    REFERENCE_VALUE = 8,
    TABLE_BUCKETS = 16,
    TABLE_USED = 24,
    TABLE_LENGTH = 28,
    BUCKET_KEY = 24,
    BUCKET_SIZE = 32,
    MODULE_VERSION = 88,
    FRAME_INSTRUCTION = 0,
    FRAME_FUNCTION = 24,
    FRAME_THIS = 32,
    FRAME_CALLER = 48,
    INSTRUCTION_LINE = 24,
    FUNCTION_NAME = 8,
    FUNCTION_CLASS = 16,
    OBJECT_CLASS = 16,
    CLASS_NAME = 8,
    CLASS_PROPERTIES = 120,
    FUNCTION_TABLE_TO_FRAME = 56, /* in executor_globals */
};

/* Where a member that moves is looked for. */
typedef struct {
    uint64_t first, last;
} Offsets;

static const Offsets function_table_offsets = {432, 512};
static const Offsets function_file_offsets = {136, 184};
static const Offsets class_file_offsets = {432, 528};

typedef enum {
    TYPE_INTEGER = 4,
    TYPE_STRING = 6,
    TYPE_ARRAY = 7,
    TYPE_OBJECT = 8,
    TYPE_REFERENCE = 10,
} ZendType;

enum {
    OLDEST_VERSION = 704,
    NEWEST_VERSION = 805,
    BUILT_IN_FUNCTION = 1,
    MOST_PROPERTIES = 1024,
};

struct PhpLayout {
    uint64_t current_frame; /* the variable's address */
    uint64_t function_file; /* an offset, or 0 until a function has shown it */
};

/* A PHP string may hold NUL, as an anonymous class's name does. The text ends there. */
static char *read_string(MemoryReader *reader, uint64_t string)
{
    return string ? reader_text(reader, string + STRING_DATA,
                                reader_u64(reader, string + STRING_LENGTH))
                  : NULL;
}

/* The word at `address` need not be a pointer, so a bad read here is no failure. */
static bool points_to(MemoryReader *reader, uint64_t address, ZendType type)
{
    const bool had_failed = reader->has_failed;
    const uint8_t found = reader_u8(reader, reader_u64(reader, address) + COUNTED_TYPE) & 15;
    reader->has_failed = had_failed;
    return found == type;
}

/* A function and a class each have their file, and right after it their first and last line. */
static bool holds_file(MemoryReader *reader, uint64_t address)
{
    const uint32_t first_line = reader_u32(reader, address + sizeof(uint64_t));
    const uint32_t last_line = reader_u32(reader, address + sizeof(uint64_t) + sizeof first_line);
    if (first_line == 0 || first_line > last_line || !points_to(reader, address, TYPE_STRING))
        return false;
    const uint64_t string = reader_u64(reader, address);
    AUTO_FREE char *text = read_string(reader, string);
    reader->has_failed = false;
    return text && *text && strlen(text) == reader_u64(reader, string + STRING_LENGTH) &&
           !after_prefix(text, "/**"); /* a class's comment lies next to its file */
}

static uint64_t find_file_offset(MemoryReader *reader, uint64_t owner, Offsets offsets)
{
    for (uint64_t offset = offsets.first; offset <= offsets.last; offset += sizeof(uint64_t))
        if (holds_file(reader, owner + offset))
            return offset;
    return 0;
}

/* The tables of functions, classes and constants are the first three in a row. */
static uint64_t find_current_frame(MemoryReader *reader, uint64_t globals)
{
    size_t tables = 0;
    for (uint64_t offset = function_table_offsets.first; offset <= function_table_offsets.last;
         offset += sizeof(uint64_t)) {
        tables = points_to(reader, globals + offset, TYPE_ARRAY) ? tables + 1 : 0;
        if (tables == 3)
            return globals + offset - 2 * sizeof(uint64_t) + FUNCTION_TABLE_TO_FRAME;
    }
    return 0;
}

/* The first module is the core. Returns 802 for 8.2, or 0 while PHP is starting or ending. */
static unsigned long version_of(MemoryReader *reader, uint64_t modules)
{
    if (reader_u32(reader, modules + TABLE_LENGTH) == 0)
        return 0;
    const uint64_t core = reader_u64(reader, reader_u64(reader, modules + TABLE_BUCKETS));
    AUTO_FREE char *text = reader_string(reader, reader_u64(reader, core + MODULE_VERSION));
    char *dot = NULL;
    const unsigned long major = text ? strtoul(text, &dot, 10) : 0;
    return major > 0 && *dot == '.' ? major * 100 + strtoul(dot + 1, NULL, 10) : 0;
}

static void *open_php(MemoryReader *reader, char **ret_unknown_version)
{
    LoadedFile file;
    if (!loaded_file_open(reader->tid, "libphp*", "module_registry", &file))
        return NULL;
    const uint64_t globals = loaded_file_symbol(&file, "executor_globals");
    const unsigned long version = version_of(reader, loaded_file_symbol(&file, "module_registry"));
    loaded_file_close(&file);
    if (version == 0)
        return NULL;
    if (version < OLDEST_VERSION || version > NEWEST_VERSION || !globals) {
        *ret_unknown_version = format_text("%sPHP %lu.%lu", globals ? "" : "thread-safe ",
                                           version / 100, version % 100);
        return NULL;
    }
    const PhpLayout layout = {.current_frame = find_current_frame(reader, globals)};
    return layout.current_frame ? memcpy(NEW(PhpLayout), &layout, sizeof layout) : NULL;
}

/* A fiber's or a generator's frames lead on to the code that resumed it. */
bool php_next_call(const Php *php, const Tracee *tracee, PhpCall *call)
{
    MemoryReader *const reader = php->reader;
    /* Any other thread is a library's, and the main one is not stopped. */
    if (tracee->tid != tracee->pid)
        return false;
    do {
        call->frame = reader_u64(reader, call->frame ? call->frame + FRAME_CALLER
                                                     : php->layout->current_frame);
        if (!call->frame || ++call->depth > DEEPEST_INTERPRETED_WALK)
            return false;
        call->function = reader_u64(reader, call->frame + FRAME_FUNCTION);
    } while (!call->function);
    const bool has_object = reader_u8(reader, call->frame + FRAME_THIS + VALUE_TYPE) == TYPE_OBJECT;
    call->object = has_object ? reader_u64(reader, call->frame + FRAME_THIS) : 0;
    call->declaring_class = reader_u64(reader, call->function + FUNCTION_CLASS);
    return !reader->has_failed;
}

char *php_function_name(const Php *php, uint64_t function)
{
    return read_string(php->reader, reader_u64(php->reader, function + FUNCTION_NAME));
}

char *php_class_name(const Php *php, uint64_t class_entry)
{
    return class_entry ? read_string(php->reader, reader_u64(php->reader, class_entry + CLASS_NAME))
                       : NULL;
}

/* Code from eval has the name of its caller's file, and a remark. Its lines are its own. */
static char *read_file_name(MemoryReader *reader, uint64_t owner, uint64_t offset)
{
    AUTO_FREE char *file = offset ? read_string(reader, reader_u64(reader, owner + offset)) : NULL;
    return file && !ends_with(file, " : eval()'d code") ? take_text(&file) : NULL;
}

char *php_class_file(const Php *php, uint64_t class_entry)
{
    return read_file_name(php->reader, class_entry,
                          find_file_offset(php->reader, class_entry, class_file_offsets));
}

uint64_t php_class_of(const Php *php, uint64_t object)
{
    return reader_u64(php->reader, object + OBJECT_CLASS);
}

static PhpValue read_value(MemoryReader *reader, uint64_t value)
{
    if (reader_u8(reader, value + VALUE_TYPE) == TYPE_REFERENCE)
        value = reader_u64(reader, value) + REFERENCE_VALUE;
    const uint64_t word = reader_u64(reader, value);
    switch (reader_u8(reader, value + VALUE_TYPE)) {
    case TYPE_INTEGER:
        return (PhpValue){PHP_INTEGER, .number = (int64_t)word};
    case TYPE_STRING:
        return (PhpValue){PHP_STRING, .text = read_string(reader, word)};
    case TYPE_ARRAY:
        return (PhpValue){PHP_ARRAY, .number = reader_u32(reader, word + TABLE_LENGTH)};
    default:
        return (PhpValue){PHP_OTHER};
    }
}

/* What a class knows of a property starts with the property's offset in an object. */
PhpValue php_property(const Php *php, const PhpCall *call, const char *name)
{
    MemoryReader *const reader = php->reader;
    const uint64_t table = call->declaring_class + CLASS_PROPERTIES;
    const uint32_t count = reader_u32(reader, table + TABLE_USED);
    uint64_t bucket = reader_u64(reader, table + TABLE_BUCKETS);
    for (uint32_t i = 0; i < count && i < MOST_PROPERTIES; i++, bucket += BUCKET_SIZE) {
        AUTO_FREE char *key = read_string(reader, reader_u64(reader, bucket + BUCKET_KEY));
        if (same_optional(key, name))
            return read_value(reader,
                              call->object + reader_u32(reader, reader_u64(reader, bucket)));
    }
    return (PhpValue){PHP_OTHER};
}

static char *qualified_name(const Php *php, const PhpCall *call)
{
    AUTO_FREE char *function = php_function_name(php, call->function);
    AUTO_FREE char *class_name = php_class_name(php, call->declaring_class);
    if (!function)
        return copy_text("{main}");
    /* From 8.4 on, a closure's name holds its place, which may be an absolute path. */
    if (strstr(function, "{closure"))
        return copy_text("{closure}");
    return class_name ? format_text("%s::%s", class_name, function) : take_text(&function);
}

static void walk_php(void *layout, MemoryReader *reader, const Tracee *tracee, FrameVisitor *visit,
                     void *context)
{
    const Php php = {layout, reader};
    uint64_t *const file_offset = &php.layout->function_file;
    bool goes_on = true;
    for (PhpCall call = {0}; goes_on && php_next_call(&php, tracee, &call);) {
        if (reader_u8(reader, call.function) == BUILT_IN_FUNCTION)
            continue;
        if (!*file_offset)
            *file_offset = find_file_offset(reader, call.function, function_file_offsets);
        const uint64_t instruction = reader_u64(reader, call.frame + FRAME_INSTRUCTION);
        Frame seen = {.function = qualified_name(&php, &call),
                      .file = read_file_name(reader, call.function, *file_offset),
                      .line = reader_u32(reader, instruction + INSTRUCTION_LINE)};
        goes_on = !reader->has_failed && visit(context, &seen);
        frame_free(&seen);
    }
}

const Interpreter php_interpreter = {
    .programs = PHP_PROGRAMS,
    .open = open_php,
    .walk = walk_php,
    .close = free,
};
