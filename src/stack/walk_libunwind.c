/*
 * libunwind reads the unwind rules and follows them. Its unw_step is not used: where that finds no
 * rules it guesses, and a guess can land in a test that has ended.
 */
#include "stack/walk.h"

#include "base/memory.h"

#include <libunwind.h>

/* libunwind exports this for unwinders that find the tables themselves, but does not declare it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
                        unw_proc_info_t *procedure, int needs_rules, void *walk);

/*
 * Rules hold addresses in their module. So that they serve every process, libunwind always sees
 * the module loaded here, where no process has memory.
 */
#define MODULE_BASE UINT64_C(0xffff000000000000)

/* The start of .eh_frame_hdr as every linker writes it. Rows of two 32-bit offsets follow. */
enum {
    INDEX_FORMAT = 0x3b031b01,
    INDEX_COUNT = 8,
    INDEX_ROWS = 12,
};

/* A damaged rule can hold an endless loop, and libunwind reads each of its steps. */
enum {
    MOST_READS = 1 << 20
};
static unsigned reads_left;

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *context)
{
    (void)space;
    const Walk *const walk = context;
    if (write || number < 0 || number >= WALK_REGISTER_COUNT)
        return -UNW_EBADREG;
    *value = number == WALK_INSTRUCTION_POINTER ? MODULE_BASE + walk->code.address
                                                : walk->registers[number];
    return 0;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                       void *context)
{
    (void)space;
    Walk *const walk = context;
    if (write || reads_left == 0)
        return -UNW_EINVAL;
    reads_left--;
    if (address >= MODULE_BASE)
        address = address - MODULE_BASE + walk->code.bias;
    return walk_read_word(walk, address, value) ? 0 : -UNW_EUNSPEC;
}

/*
 * libunwind-ptrace's own search takes the segment of code to start on a page boundary in the file.
 * It does not with lld, which Rust uses too.
 */
static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *procedure,
                          int needs_rules, void *context)
{
    Walk *const walk = context;
    const uint64_t index =
        MODULE_BASE + elf_section_address(&walk->code.module->elf, ".eh_frame_hdr");
    if (index == MODULE_BASE)
        return -UNW_ENOINFO;
    uint64_t format = 0;
    uint64_t count = 0;
    if (read_memory(space, index, &format, false, walk) < 0 ||
        read_memory(space, index + INDEX_COUNT, &count, false, walk) < 0)
        return -UNW_EUNSPEC;
    if ((uint32_t)format != INDEX_FORMAT)
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .start_ip = address,
        .end_ip = address + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = index, .table_len = (uint32_t)count, .table_data = index + INDEX_ROWS},
    };
    return search_unwind_table(space, address, &table, procedure, needs_rules, walk);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libunwind gives the type */
static int find_no_generated_code(unw_addr_space_t space, unw_word_t *list, void *context)
{
    (void)space, (void)list, (void)context;
    return -UNW_ENOINFO;
}

static bool start_cursor(Walk *walk, unw_cursor_t *ret_cursor)
{
    static unw_addr_space_t space;
    if (!space)
        space = unw_create_addr_space(
            &(unw_accessors_t){.find_proc_info = find_procedure,
                               .get_dyn_info_list_addr = find_no_generated_code,
                               .access_mem = read_memory,
                               .access_reg = read_register},
            0);
    reads_left = MOST_READS;
    return space && unw_init_remote(ret_cursor, space, walk) == 0;
}

/*
 * libunwind takes register numbers from the file and uses them as indexes without a check, so this
 * looks into its private rules. From version 1.3 to 1.8 those are the return address's column, a
 * byte for the kind of each column's rule, padding, and a word for each column's value.
 */
static bool has_unknown_register(const unw_word_t *rules, size_t size)
{
    const char kind_in_register = 3;
    const size_t columns = (size - sizeof *rules) / (1 + sizeof *rules);
    const char *const kinds = (const char *)&rules[1];
    const unw_word_t *const values = &rules[size / sizeof *rules - columns];
    for (size_t i = 0; i < columns; i++)
        if (kinds[i] == kind_in_register && values[i] >= WALK_REGISTER_COUNT)
            return true;
    return rules[0] != WALK_RETURN_ADDRESS;
}

static int keep_rules(void *context, void *rules, size_t size, unw_word_t start, unw_word_t end)
{
    const Walk *const walk = context;
    const uint64_t address = MODULE_BASE + walk->code.address;
    if (address < start || address >= end)
        return 0;
    if (!has_unknown_register(rules, size))
        walk->site->libunwind.rules = memcpy(reallocate(NULL, size, 1), rules, size);
    return -UNW_ESTOPUNWIND;
}

bool walk_has_libunwind_rules(Walk *walk)
{
    LibunwindRules *const found = &walk->site->libunwind;
    unw_cursor_t cursor;
    if (!found->is_known && start_cursor(walk, &cursor)) {
        /* Memory that cannot be read in this process says nothing about the next one. */
        found->is_known = unw_reg_states_iterate(&cursor, keep_rules, walk) != -UNW_EUNSPEC;
        found->is_signal_frame = unw_is_signal_frame(&cursor) > 0;
    }
    return found->rules != NULL;
}

bool walk_step_with_libunwind(Walk *walk)
{
    unw_cursor_t cursor;
    if (!start_cursor(walk, &cursor) ||
        unw_apply_reg_state(&cursor, walk->site->libunwind.rules) <= 0)
        return false;
    /* The cursor reads the walk's registers as it needs them, so they change only at the end. */
    unw_word_t caller[WALK_REGISTER_COUNT] = {0};
    for (int number = 0; number < WALK_REGISTER_COUNT; number++)
        unw_get_reg(&cursor, number, &caller[number]);
    caller[WALK_INSTRUCTION_POINTER] = caller[WALK_RETURN_ADDRESS];
    memcpy(walk->registers, caller, sizeof caller);
    walk->is_interrupted = walk->site->libunwind.is_signal_frame;
    return true;
}
