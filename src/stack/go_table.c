#include "stack/go_table.h"

#include <string.h>

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

typedef struct {
    uint32_t magic;
    uint8_t padding[2];
    uint8_t instruction_unit;
    uint8_t pointer_size;
    uint64_t function_count, file_count, text_start;
    uint64_t names, units, files, values, functions;
} Header;

/* Offsets in a function's record. Its fixed part is followed by one word for each extra table. */
enum {
    FUNCTION_NAME = 4,
    FUNCTION_FRAME_SIZES = 16,
    FUNCTION_FILES = 20,
    FUNCTION_LINES = 24,
    FUNCTION_EXTRA_COUNT = 28,
    FUNCTION_UNIT = 32,
    FUNCTION_SIZE_1_18 = 40,
    FUNCTION_SIZE_1_20 = 44,
    EXTRA_INLINING = 2,
    INDEX_ROW_SIZE = 8,
};

bool go_table_parse(ElfBytes section, uint64_t text_start, GoTable *ret_table)
{
    Header header;
    if (section.size < sizeof header)
        return false;
    memcpy(&header, section.bytes, sizeof header);
    if ((header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) ||
        header.instruction_unit == 0 || header.pointer_size != sizeof(uint64_t) ||
        header.functions > section.size ||
        header.function_count >= (section.size - header.functions) / INDEX_ROW_SIZE)
        return false;
    *ret_table = (GoTable){
        .section = section,
        .text_start = header.text_start ? header.text_start : text_start,
        .function_count = header.function_count,
        .function_size = header.magic == MAGIC_1_18 ? FUNCTION_SIZE_1_18 : FUNCTION_SIZE_1_20,
        .instruction_unit = header.instruction_unit,
        .names = header.names,
        .units = header.units,
        .files = header.files,
        .values = header.values,
        .functions = header.functions,
    };
    return true;
}

/* Gives UINT32_MAX, which the format itself uses for "none", outside the section. */
static uint32_t word_at(const GoTable *table, uint64_t offset)
{
    uint32_t word = UINT32_MAX;
    if (offset <= table->section.size - sizeof word)
        memcpy(&word, table->section.bytes + offset, sizeof word);
    return word;
}

static const char *text_at(const GoTable *table, uint64_t offset)
{
    return offset < table->section.size ? table->section.bytes + offset : NULL;
}

static uint32_t next_varint(const GoTable *table, uint64_t *offset)
{
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32 && *offset < table->section.size; shift += 7) {
        const uint8_t byte = (uint8_t)table->section.bytes[(*offset)++];
        value |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return 0;
}

/* A stretch of a function's code over which a value, such as the line, stays the same. */
typedef struct {
    uint64_t cursor;
    uint64_t end; /* from the function's start */
    int64_t value;
} Stretch;

static Stretch before_stretches(const GoTable *table, uint64_t field)
{
    const uint32_t offset = word_at(table, field);
    return (Stretch){offset ? table->values + offset : UINT64_MAX, 0, -1};
}

static bool next_stretch(const GoTable *table, Stretch *stretch)
{
    const uint32_t change = next_varint(table, &stretch->cursor);
    if (change == 0 && stretch->end > 0)
        return false;
    const uint32_t length = next_varint(table, &stretch->cursor);
    stretch->value += change & 1 ? -(int64_t)(change >> 1) - 1 : change >> 1;
    stretch->end += (uint64_t)length * table->instruction_unit;
    return length > 0;
}

static int64_t value_at(const GoTable *table, uint64_t field, uint64_t position)
{
    for (Stretch stretch = before_stretches(table, field); next_stretch(table, &stretch);)
        if (position < stretch.end)
            return stretch.value;
    return -1;
}

/* The last position up to this one that is the function's own code, and not inlined into it. */
static uint64_t own_position(const GoTable *table, uint64_t record, uint64_t position)
{
    if (word_at(table, record + FUNCTION_EXTRA_COUNT) <= EXTRA_INLINING)
        return position;
    const uint64_t field = record + table->function_size + EXTRA_INLINING * sizeof(uint32_t);
    uint64_t own = 0;
    for (Stretch stretch = before_stretches(table, field); next_stretch(table, &stretch);) {
        if (position < stretch.end)
            return stretch.value < 0 ? position : own;
        if (stretch.value < 0)
            own = stretch.end - 1;
    }
    return position;
}

static const char *file_at(const GoTable *table, uint64_t record, uint64_t position)
{
    const int64_t number = value_at(table, record + FUNCTION_FILES, position);
    if (number < 0)
        return NULL;
    const uint64_t row = word_at(table, record + FUNCTION_UNIT) + (uint64_t)number;
    return text_at(table, table->files + word_at(table, table->units + row * sizeof(uint32_t)));
}

static unsigned line_at(const GoTable *table, uint64_t record, uint64_t position)
{
    const int64_t line = value_at(table, record + FUNCTION_LINES, position);
    return line < 0 ? 0 : (unsigned)line;
}

/* The index has a row for each function, and one more for the end of the last. */
static uint64_t index_row(const GoTable *table, uint64_t number)
{
    return table->functions + number * INDEX_ROW_SIZE;
}

bool go_table_find(const GoTable *table, uint64_t address, GoLocation *ret_location)
{
    const uint64_t offset = address - table->text_start;
    uint64_t low = 0;
    uint64_t high = table->function_count;
    if (offset < word_at(table, index_row(table, low)) ||
        offset >= word_at(table, index_row(table, high)))
        return false;
    while (high - low > 1) {
        const uint64_t middle = low + (high - low) / 2;
        if (word_at(table, index_row(table, middle)) <= offset)
            low = middle;
        else
            high = middle;
    }
    const uint64_t row = index_row(table, low);
    const uint64_t record = table->functions + word_at(table, row + sizeof(uint32_t));
    const uint64_t position = offset - word_at(table, row);
    const uint64_t own = own_position(table, record, position);
    *ret_location = (GoLocation){
        .function = text_at(table, table->names + word_at(table, record + FUNCTION_NAME)),
        .file = file_at(table, record, own),
        .line = line_at(table, record, own),
        .inlined_file = own == position ? NULL : file_at(table, record, position),
        .inlined_line = own == position ? 0 : line_at(table, record, position),
        .has_frame = value_at(table, record + FUNCTION_FRAME_SIZES, position) > 0,
    };
    return ret_location->function != NULL;
}
