/* CRuby. It exports none of its structures, but the few members needed here seldom move. */
#include "base/memory.h"
#include "stack/interpreter.h"

#include "stack/loaded_file.h"
#include "tracee/registers.h"

#include <string.h>

/* Offsets that hold in every version below. A context is a fiber's rb_execution_context_t. */
enum {
    CONTEXT_STACK = 0,
    CONTEXT_STACK_WORDS = 8,
    CONTEXT_FRAME = 16,
    FRAME_INSTRUCTION = 0,
    FRAME_CODE = 16,
    FRAME_ENVIRONMENT = 32,
    CODE_BODY = 16,
    BODY_INSTRUCTION_WORDS = 4,
    BODY_INSTRUCTIONS = 8,
    BODY_PATHS = 64,
    BODY_LABEL = 80,
    LINES_ENTRIES = 0,
    LINES_COUNT = 16,
    LINES_INDEX = 24,
    STRING_LENGTH = 16,
    STRING_POINTER = 24,
    ARRAY_EMBEDDED = 16,
    ARRAY_POINTER = 32,
};

/* The same for 2.7 alone, which keeps no context in a thread's own storage. */
enum {
    CONTEXT_THREAD = 56,
    THREAD_NEXT = 0,
    THREAD_CONTEXT = 32,
    THREAD_ID = 72,
};

/* An object starts with its flags, and so does a frame's environment. */
enum {
    TYPE_MASK = 0x1f,
    TYPE_STRING = 5,
    TYPE_ARRAY = 7,
    STRING_IS_APART = 1 << 13,
    ARRAY_IS_EMBEDDED = 1 << 13,
    FRAME_KIND_MASK = 0x7fff0001,
    FRAME_KIND_BOTTOM = 0x79990001,
};

enum {
    WORD = sizeof(uint64_t),
    MOST_THREADS = 65536,
    LARGEST_PTHREAD = 4096,
    SEARCHED_STORAGE = 4096,
    LARGEST_STACK_WORDS = 1 << 28,
};

/* On which side of the thread pointer a thread's own variables lie. */
#ifdef __aarch64__
static const int64_t storage_step = WORD;
#else
static const int64_t storage_step = -WORD;
#endif

typedef struct {
    uint8_t major, minor;
    uint8_t frame_size;
    uint8_t body_lines;
    uint8_t line_entry_size;
    uint8_t string_embedded;
} Version;

static const Version versions[] = {
    {2, 7, 56, 120, 8, 16},  {3, 0, 56, 120, 8, 16},  {3, 1, 64, 120, 12, 16},
    {3, 2, 64, 112, 12, 24}, {3, 3, 56, 112, 12, 24}, {3, 4, 56, 112, 12, 24},
    {4, 0, 56, 112, 12, 24},
};

typedef struct {
    const Version *version;
    uint64_t running_context; /* in 2.7: the variable with that of the thread that has the lock */
    int64_t context_offset;   /* later: a thread's own, from the thread pointer; 0 until found */
} Layout;

static void *open_ruby(MemoryReader *reader, char **ret_unknown_version)
{
    LoadedFile file;
    if (!loaded_file_open(reader->tid, "libruby*", "ruby_api_version", &file))
        return NULL;
    const uint64_t numbers = loaded_file_symbol(&file, "ruby_api_version");
    Layout layout = {.running_context =
                         loaded_file_symbol(&file, "ruby_current_execution_context_ptr")};
    loaded_file_close(&file);
    const uint32_t major = reader_u32(reader, numbers);
    const uint32_t minor = reader_u32(reader, numbers + sizeof major);
    if (reader->has_failed)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i].major == major && versions[i].minor == minor)
            layout.version = &versions[i];
    if (!layout.version) {
        *ret_unknown_version = format_text("Ruby %u.%u", major, minor);
        return NULL;
    }
    return memcpy(NEW(Layout), &layout, sizeof layout);
}

/* Frames grow down from the end of a context's stack. Returns 0 if this is no context. */
static uint64_t bottom_frame(const Version *version, MemoryReader *reader, uint64_t context)
{
    const uint64_t stack = reader_u64(reader, context + CONTEXT_STACK);
    const uint64_t words = reader_u64(reader, context + CONTEXT_STACK_WORDS);
    const uint64_t frame = reader_u64(reader, context + CONTEXT_FRAME);
    const uint64_t bottom = stack + words * WORD - version->frame_size;
    if (words > LARGEST_STACK_WORDS || frame <= stack || frame > bottom ||
        (bottom - frame) % version->frame_size != 0)
        return 0;
    const uint64_t flags = reader_u64(reader, reader_u64(reader, bottom + FRAME_ENVIRONMENT));
    return (flags & FRAME_KIND_MASK) == FRAME_KIND_BOTTOM ? bottom : 0;
}

/* The threads make a ring. The one that is in a system call has usually given up the lock. */
static uint64_t context_from_ring(const Layout *layout, MemoryReader *reader,
                                  uint64_t thread_pointer)
{
    const uint64_t first =
        reader_u64(reader, reader_u64(reader, layout->running_context) + CONTEXT_THREAD);
    uint64_t thread = first;
    for (size_t steps = 0; thread && steps < MOST_THREADS; steps++) {
        if (thread_pointer - reader_u64(reader, thread + THREAD_ID) < LARGEST_PTHREAD)
            return reader_u64(reader, thread + THREAD_CONTEXT);
        thread = reader_u64(reader, thread + THREAD_NEXT);
        if (thread == first)
            break;
    }
    return 0;
}

/* The variable has no symbol in a stripped 3.3 or later, so it is told by what it points to. */
static uint64_t context_from_storage(Layout *layout, MemoryReader *reader, const Tracee *tracee,
                                     uint64_t thread_pointer)
{
    if (layout->context_offset)
        return reader_u64(reader, thread_pointer + (uint64_t)layout->context_offset);
    for (int64_t offset = storage_step; llabs(offset) < SEARCHED_STORAGE; offset += storage_step) {
        const uint64_t context = reader_u64(reader, thread_pointer + (uint64_t)offset);
        if (reader->has_failed)
            break;
        if (context && context % WORD == 0 && bottom_frame(layout->version, reader, context)) {
            /* In a thread that is not Ruby's, the search could go on into the stack. */
            if (tracee->tid == tracee->pid)
                layout->context_offset = offset;
            return context;
        }
        reader->has_failed = false;
    }
    return 0;
}

/* Returns 0 for nil and the other values that are no pointers. */
static uint64_t flags_of(MemoryReader *reader, uint64_t value)
{
    return value > WORD && value % WORD == 0 ? reader_u64(reader, value) : 0;
}

static char *read_string(const Version *version, MemoryReader *reader, uint64_t string)
{
    const uint64_t flags = flags_of(reader, string);
    if ((flags & TYPE_MASK) != TYPE_STRING)
        return NULL;
    if (!(flags & STRING_IS_APART))
        return reader_string(reader, string + version->string_embedded);
    return reader_text(reader, reader_u64(reader, string + STRING_POINTER),
                       reader_u64(reader, string + STRING_LENGTH));
}

/* One path, or a pair: as given, and the real one, which still holds after a chdir. */
static char *read_path(const Version *version, MemoryReader *reader, uint64_t paths)
{
    const uint64_t flags = flags_of(reader, paths);
    if ((flags & TYPE_MASK) != TYPE_ARRAY)
        return read_string(version, reader, paths);
    const uint64_t pair = flags & ARRAY_IS_EMBEDDED ? paths + ARRAY_EMBEDDED
                                                    : reader_u64(reader, paths + ARRAY_POINTER);
    char *const real = read_string(version, reader, reader_u64(reader, pair + WORD));
    return real ? real : read_string(version, reader, reader_u64(reader, pair));
}

/*
 * How many entries start at or before a word of the instructions. The index has that count for
 * the first few words. Then come blocks, each with the count before it and a bit for each word.
 */
static uint64_t count_entries(MemoryReader *reader, uint64_t index, uint64_t position)
{
    enum {
        COUNT_BITS = 7,
        COUNTS_PER_WORD = 9,
        COUNT_WORDS = 6,
        COUNTED = COUNT_WORDS * COUNTS_PER_WORD,
        WORD_BITS = 64,
        BLOCK_BITS = 512,
        BLOCK_HEAD = 16,
        BLOCK_SIZE = 80,
    };
    if (position < COUNTED) {
        const uint64_t counts = reader_u64(reader, index + position / COUNTS_PER_WORD * WORD);
        return counts >> (position % COUNTS_PER_WORD * COUNT_BITS) & ((1U << COUNT_BITS) - 1);
    }
    const uint64_t block =
        index + (uint64_t)COUNT_WORDS * WORD + (position - COUNTED) / BLOCK_BITS * BLOCK_SIZE;
    const uint64_t last = (position - COUNTED) % BLOCK_BITS;
    uint64_t count = reader_u32(reader, block);
    for (uint64_t i = 0; i <= last / WORD_BITS; i++) {
        const uint64_t bits = reader_u64(reader, block + BLOCK_HEAD + i * WORD);
        const uint64_t beyond = i < last / WORD_BITS ? 0 : WORD_BITS - 1 - last % WORD_BITS;
        count += (uint64_t)__builtin_popcountll(bits << beyond);
    }
    return count;
}

/* A frame points past the instruction that it is running. */
static unsigned line_of(const Version *version, MemoryReader *reader, uint64_t body,
                        uint64_t instruction)
{
    const uint64_t next = (instruction - reader_u64(reader, body + BODY_INSTRUCTIONS)) / WORD;
    if (next > reader_u32(reader, body + BODY_INSTRUCTION_WORDS))
        return 0;
    const uint64_t lines = body + version->body_lines;
    const uint32_t total = reader_u32(reader, lines + LINES_COUNT);
    const uint64_t count =
        total > 1 ? count_entries(reader, reader_u64(reader, lines + LINES_INDEX), next - !!next)
                  : total;
    if (count == 0 || count > total)
        return 0;
    const uint64_t entries = reader_u64(reader, lines + LINES_ENTRIES);
    const uint32_t line = reader_u32(reader, entries + (count - 1) * version->line_entry_size);
    return line <= INT32_MAX ? line : 0;
}

static void walk_ruby(void *opened, MemoryReader *reader, const Tracee *tracee, FrameVisitor *visit,
                      void *visitor_context)
{
    Layout *const layout = opened;
    const Version *const version = layout->version;
    const uint64_t thread_pointer = registers_thread_pointer(tracee->tid);
    const uint64_t context = layout->running_context
                                 ? context_from_ring(layout, reader, thread_pointer)
                                 : context_from_storage(layout, reader, tracee, thread_pointer);
    const uint64_t bottom = bottom_frame(version, reader, context);
    uint64_t frame = reader_u64(reader, context + CONTEXT_FRAME);
    bool goes_on = true;
    for (size_t depth = 0; frame < bottom && goes_on && depth < DEEPEST_INTERPRETED_WALK; depth++) {
        const uint64_t instruction = reader_u64(reader, frame + FRAME_INSTRUCTION);
        const uint64_t code = reader_u64(reader, frame + FRAME_CODE);
        if (instruction && code) { /* a frame of C has neither */
            const uint64_t body = reader_u64(reader, code + CODE_BODY);
            Frame seen = {.function =
                              read_string(version, reader, reader_u64(reader, body + BODY_LABEL)),
                          .file = read_path(version, reader, reader_u64(reader, body + BODY_PATHS)),
                          .line = line_of(version, reader, body, instruction)};
            goes_on = !reader->has_failed && visit(visitor_context, &seen);
            frame_free(&seen);
        }
        frame += version->frame_size;
    }
}

const Interpreter ruby_interpreter = {
    .programs = "ruby ruby[1-9]*",
    .open = open_ruby,
    .walk = walk_ruby,
    .close = free,
};
