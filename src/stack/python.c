/* CPython. From 3.13 on it describes its own structures, in a table at the start of _PyRuntime. */
#include "base/memory.h"
#include "base/text.h"
#include "stack/interpreter.h"

#include "stack/loaded_file.h"
#include "tracee/registers.h"

#include <string.h>

typedef enum {
    RUNTIME_INTERPRETERS,
    INTERPRETER_NEXT,
    INTERPRETER_THREADS,
    THREAD_NEXT,
    THREAD_ID,
    THREAD_FRAME,
    FRAME_CALLER,
    FRAME_CODE,
    FRAME_INSTRUCTION,
    FRAME_OWNER,
    CODE_FILE,
    CODE_NAME,
    CODE_LINES,
    CODE_FIRST_LINE,
    CODE_INSTRUCTIONS,
    BYTES_SIZE,
    BYTES_DATA,
    TEXT_STATE,
    TEXT_LENGTH,
    TEXT_ASCII_DATA,
    FRAME_COPY_INDEX, /* without the GIL, each thread runs a copy of the instructions */
    CODE_COPIES,
    MEMBER_COUNT,
} Member;

enum {
    OLDEST_MINOR = 9,
    FIRST_DESCRIBED_MINOR = 13,
    IS_FREE_THREADED_POSITION = 16,
    OWNED_BY_C = 3, /* and above: a frame that stands for a call from C */
    MOST_THREADS = 65536,
    LONGEST_TEXT = 4096,
};

/* For each minor version, the members' offsets, or their positions in the version's own table. */
static const uint16_t layouts[][MEMBER_COUNT] = {
    {32, 0, 8, 8, 176, 24, 24, 32, 104, 0, 104, 112, 120, 40, 0, 16, 32, 32, 16, 48},
    {32, 0, 8, 8, 176, 24, 24, 32, 96, 0, 104, 112, 120, 40, 0, 16, 32, 32, 16, 48},
    {40, 0, 16, 8, 152, 56, 48, 32, 56, 69, 112, 120, 136, 72, 184, 16, 32, 32, 16, 48},
    {40, 0, 72, 8, 136, 56, 8, 0, 56, 70, 112, 120, 136, 68, 192, 16, 32, 32, 16, 40},
    {40,  64,  72,  168, 192, 184, 232, 240, 248, 264,
     280, 288, 304, 312, 344, 520, 528, 544, 552, 560},
    {40,  64,  72,  192, 216, 208, 256, 264, 272, 288, 320,
     328, 344, 352, 384, 600, 608, 624, 632, 640, 304, 392},
    {40,  64,  72,  192, 240, 208, 320, 328, 336, 352, 384,
     392, 408, 416, 448, 696, 704, 720, 728, 736, 368, 456},
};

typedef struct {
    uint64_t runtime;
    unsigned minor;
    bool is_free_threaded;
    uint64_t offsets[MEMBER_COUNT];
} Layout;

typedef struct {
    const Layout *layout;
    MemoryReader *reader;
} Python;

/* Py_Version came with 3.11. Earlier versions are told by a function that each brought. */
static uint32_t version_of(const LoadedFile *file, MemoryReader *reader)
{
    const uint64_t variable = loaded_file_symbol(file, "Py_Version");
    if (variable)
        return reader_u32(reader, variable);
    if (loaded_file_symbol(file, "Py_NewRef"))
        return 0x030a00f0;
    return loaded_file_symbol(file, "PyFrame_GetBack") ? 0x030900f0 : 0;
}

static void *open_python(MemoryReader *reader, char **ret_unknown_version)
{
    LoadedFile file;
    if (!loaded_file_open(reader->tid, "libpython*", "Py_IsInitialized", &file))
        return NULL;
    const uint32_t version = version_of(&file, reader);
    Layout layout = {loaded_file_symbol(&file, "_PyRuntime"), .minor = version >> 16 & 0xff};
    loaded_file_close(&file);
    /* The table is fixed from a version's first release candidate on. */
    if (version >> 24 != 3 || layout.minor >= OLDEST_MINOR + COUNT_OF(layouts) ||
        (version & 0xf0) < 0xc0 || !layout.runtime) {
        *ret_unknown_version = version ? format_text("Python %u.%u", version >> 24, layout.minor)
                                       : copy_text("Python before 3.9");
        return NULL;
    }
    const bool is_described = layout.minor >= FIRST_DESCRIBED_MINOR;
    for (Member member = 0; member < MEMBER_COUNT; member++) {
        const uint16_t entry = layouts[layout.minor - OLDEST_MINOR][member];
        layout.offsets[member] =
            is_described && entry ? reader_u64(reader, layout.runtime + entry) : entry;
    }
    layout.is_free_threaded =
        is_described && reader_u64(reader, layout.runtime + IS_FREE_THREADED_POSITION);
    return reader->has_failed ? NULL : memcpy(NEW(Layout), &layout, sizeof layout);
}

static uint64_t word_of(const Python *python, uint64_t object, Member member)
{
    return reader_u64(python->reader, object + python->layout->offsets[member]);
}

static char *read_text(const Python *python, uint64_t text)
{
    const Layout *const layout = python->layout;
    const unsigned first_bit = layout->is_free_threaded && layout->minor >= 14 ? 8 : 2;
    const uint32_t state =
        reader_u32(python->reader, text + layout->offsets[TEXT_STATE]) >> first_bit;
    const size_t width = state & 7;
    const bool is_compact = state & 8;
    const bool is_ascii = state & 16;
    const uint64_t length = word_of(python, text, TEXT_LENGTH);
    uint64_t data = text + layout->offsets[TEXT_ASCII_DATA];
    if (!is_compact || width > sizeof(uint32_t) || length > LONGEST_TEXT)
        return NULL;
    if (is_ascii)
        return reader_text(python->reader, data, length);
    data += layout->minor < 12 ? 24 : 16;
    uint32_t code_points[LONGEST_TEXT] = {0};
    for (size_t i = 0; i < length; i++)
        reader_bytes(python->reader, data + i * width, &code_points[i], width);
    AUTO_BUFFER Buffer utf8 = {0};
    const Encoding utf32 = {.width = sizeof *code_points};
    return append_as_utf8(&utf8, code_points, length * utf32.width, utf32) ? buffer_take(&utf8)
                                                                           : NULL;
}

typedef struct {
    MemoryReader *reader;
    uint64_t next, end;
} LineTable;

static bool has_entry(const LineTable *table)
{
    return table->next < table->end && !table->reader->has_failed;
}

static uint8_t take_byte(LineTable *table)
{
    return reader_u8(table->reader, table->next++);
}

/* 3.9 and 3.10 have pairs: bytes of code, and lines. 3.9 counts the bytes before the line. */
static int64_t line_from_pairs(LineTable *table, int64_t line, uint64_t offset, bool counts_before)
{
    for (uint64_t reached = 0; has_entry(table);) {
        reached += take_byte(table);
        const int step = (take_byte(table) ^ 0x80) - 0x80;
        const bool has_no_line = !counts_before && step == INT8_MIN;
        if (counts_before && reached > offset)
            break;
        line += has_no_line ? 0 : step;
        if (reached > offset)
            return has_no_line ? 0 : line;
    }
    return line;
}

/* Six bits to a byte, the low ones first, and then the sign is the lowest. */
static int64_t take_signed(LineTable *table)
{
    uint32_t number = 0;
    uint8_t byte = 0x40;
    for (unsigned shift = 0; (byte & 0x40) && shift < 32; shift += 6) {
        byte = take_byte(table);
        number |= (uint32_t)(byte & 0x3f) << shift;
    }
    return number & 1 ? -(int64_t)(number >> 1) : number >> 1;
}

/* Only an entry's first byte has the high bit. It holds a kind, and a count of instructions. */
static int64_t line_from_locations(LineTable *table, int64_t line, uint64_t offset)
{
    enum {
        SAME_LINE = 10,
        WITHOUT_COLUMNS = 13,
        NO_LINE = 15
    };
    for (uint64_t reached = 0; has_entry(table);) {
        const uint8_t head = take_byte(table);
        const int kind = head >> 3 & 15;
        if (!(head & 0x80))
            continue;
        if (kind >= SAME_LINE && kind < NO_LINE)
            line += kind < WITHOUT_COLUMNS ? kind - SAME_LINE : take_signed(table);
        reached += ((head & 7U) + 1) * sizeof(uint16_t);
        if (reached > offset)
            return kind == NO_LINE ? 0 : line;
    }
    return 0;
}

static uint64_t instructions_of(const Python *python, uint64_t frame, uint64_t code)
{
    const uint64_t *const offsets = python->layout->offsets;
    if (!python->layout->is_free_threaded || !offsets[CODE_COPIES])
        return code + offsets[CODE_INSTRUCTIONS];
    const uint64_t index = reader_u32(python->reader, frame + offsets[FRAME_COPY_INDEX]);
    return reader_u64(python->reader,
                      word_of(python, code, CODE_COPIES) + (index + 1) * sizeof code);
}

static unsigned line_of(const Python *python, uint64_t frame, uint64_t code)
{
    const Layout *const layout = python->layout;
    const uint64_t bytes = word_of(python, code, CODE_LINES);
    const uint64_t start = bytes + layout->offsets[BYTES_DATA];
    LineTable table = {python->reader, start, start + (uint32_t)word_of(python, bytes, BYTES_SIZE)};
    const int64_t first = reader_u32(python->reader, code + layout->offsets[CODE_FIRST_LINE]);
    const uint64_t instruction = word_of(python, frame, FRAME_INSTRUCTION);
    const int64_t line =
        layout->minor == 9 ? line_from_pairs(&table, first, (uint32_t)instruction, true)
        : layout->minor == 10
            ? line_from_pairs(&table, first, (uint32_t)instruction * 2ULL, false)
            : line_from_locations(&table, first,
                                  instruction - instructions_of(python, frame, code));
    return line > 0 ? (unsigned)line : 0;
}

/* A thread's id is its pthread_t, which lies at the thread pointer or just below it. */
static uint64_t find_frame(const Python *python, uint64_t thread_pointer)
{
    enum {
        LARGEST_PTHREAD = 4096
    };
    const unsigned minor = python->layout->minor;
    size_t steps = 0;
    for (uint64_t interpreter = word_of(python, python->layout->runtime, RUNTIME_INTERPRETERS);
         interpreter && steps++ < MOST_THREADS;
         interpreter = word_of(python, interpreter, INTERPRETER_NEXT)) {
        for (uint64_t thread = word_of(python, interpreter, INTERPRETER_THREADS);
             thread && steps++ < MOST_THREADS; thread = word_of(python, thread, THREAD_NEXT)) {
            if (thread_pointer - word_of(python, thread, THREAD_ID) >= LARGEST_PTHREAD)
                continue;
            uint64_t frame = word_of(python, thread, THREAD_FRAME);
            if (minor == 11 || minor == 12) /* these have a _PyCFrame in between */
                frame = reader_u64(python->reader, frame + (minor == 11 ? sizeof frame : 0));
            if (frame)
                return frame;
        }
    }
    return 0;
}

static void walk_python(void *layout, MemoryReader *reader, const Tracee *tracee,
                        FrameVisitor *visit, void *context)
{
    const Python python = {layout, reader};
    const uint64_t owner = python.layout->offsets[FRAME_OWNER];
    uint64_t frame = find_frame(&python, registers_thread_pointer(tracee->tid));
    bool goes_on = true;
    for (size_t depth = 0; frame && goes_on && depth < DEEPEST_INTERPRETED_WALK; depth++) {
        if (!owner || reader_u8(reader, frame + owner) < OWNED_BY_C) {
            const uint64_t code = word_of(&python, frame, FRAME_CODE) & ~7ULL; /* less its tag */
            Frame seen = {.function = read_text(&python, word_of(&python, code, CODE_NAME)),
                          .file = read_text(&python, word_of(&python, code, CODE_FILE)),
                          .line = line_of(&python, frame, code)};
            goes_on = !reader->has_failed && visit(context, &seen);
            frame_free(&seen);
        }
        frame = word_of(&python, frame, FRAME_CALLER);
    }
}

const Interpreter python_interpreter = {
    .programs = "python python[23] python[23].*",
    .open = open_python,
    .walk = walk_python,
    .close = free,
};
