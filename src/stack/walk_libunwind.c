#include "stack/walk.h"

#include <libunwind-ptrace.h>

/* libunwind exports this for unwinders that find the tables themselves, but does not declare it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
                        unw_proc_info_t *procedure, int needs_rules, void *state);

/* The start of .eh_frame_hdr as every linker writes it. Rows of two 32-bit offsets follow. */
enum {
    INDEX_FORMAT = 0x3b031b01,
    INDEX_COUNT = 8,
    INDEX_ROWS = 12,
};

/* The one argument that libunwind passes to an accessor is taken by its own ptrace state. */
static Walk *current;

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *state)
{
    (void)space;
    (void)state;
    if (write || number < 0 || number >= WALK_REGISTER_COUNT)
        return -UNW_EBADREG;
    *value = current->registers[number];
    return 0;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                       void *state)
{
    (void)space;
    (void)state;
    return !write && walk_read_word(current, address, value) ? 0 : -UNW_EINVAL;
}

/* libunwind's own search miscalculates where a program that lld linked is loaded. */
static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *procedure,
                          int needs_rules, void *state)
{
    Code code;
    if (!code_map_find(current->map, current->tid, address, &code) || !code.module)
        return -UNW_ENOINFO;
    const uint64_t within = elf_section_address(&code.module->elf, ".eh_frame_hdr");
    const uint64_t index = within + (address - code.address);
    uint64_t format = 0;
    uint64_t count = 0;
    if (within == 0 || !walk_read_word(current, index, &format) ||
        (uint32_t)format != INDEX_FORMAT || !walk_read_word(current, index + INDEX_COUNT, &count))
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .start_ip = address,
        .end_ip = address + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = index, .table_len = (uint32_t)count, .table_data = index + INDEX_ROWS},
    };
    return search_unwind_table(space, address, &table, procedure, needs_rules, state);
}

static bool has_rules(unw_addr_space_t space, void *state, const Walk *walk)
{
    unw_proc_info_t procedure;
    const uint64_t address = walk->registers[WALK_INSTRUCTION_POINTER] - !walk->is_interrupted;
    return unw_get_proc_info_by_ip(space, address, &procedure, state) == 0;
}

/* The cursor reads the walk's registers as it needs them, so `caller` must be another array. */
static bool step(unw_addr_space_t space, void *state, Walk *walk)
{
    /* Without rules libunwind would guess, and a guess can land in a test that has ended. */
    if (!has_rules(space, state, walk))
        return walk->depth == 1 && walk_return_from_leaf(walk);
    /* A new cursor takes its address as exact, so it is given the call and not what follows. */
    walk->registers[WALK_INSTRUCTION_POINTER] -= !walk->is_interrupted;
    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, space, state) < 0 || unw_step(&cursor) <= 0)
        return false;
    unw_word_t caller[WALK_REGISTER_COUNT] = {0};
    for (int number = 0; number < WALK_REGISTER_COUNT; number++)
        unw_get_reg(&cursor, number, &caller[number]);
    memcpy(walk->registers, caller, sizeof caller);
    walk->is_interrupted = unw_is_signal_frame(&cursor) > 0;
    return true;
}

bool walk_with_libunwind(Walk *walk)
{
    if (walk_is_in_go(walk))
        return true;
    unw_accessors_t accessors = _UPT_accessors;
    accessors.find_proc_info = find_procedure;
    accessors.access_reg = read_register;
    accessors.access_mem = read_memory;
    unw_addr_space_t space = unw_create_addr_space(&accessors, 0);
    void *const state = _UPT_create(walk->tid);
    current = walk;
    bool goes_on = space && state;
    while (goes_on && !walk_is_in_go(walk))
        goes_on = walk->code.module && step(space, state, walk) && walk_arrive(walk);
    current = NULL;
    if (state)
        _UPT_destroy(state);
    if (space)
        unw_destroy_addr_space(space);
    return goes_on;
}
