/*
 * Most runs walk no stack and match no regular expression, and loading those libraries would be a
 * seventh of their start-up. So the program is linked against these functions instead, and each
 * loads its library when it is first called. The static program and the unit tests do without.
 */
#include "config.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <gelf.h>
#include <libunwind.h>
#ifdef HAVE_LIBDW
#include <elfutils/libdw.h>
#endif

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* libunwind's and PCRE2's names are macros. */
#define SPELLED(name) #name
#define EXPANDED(name) SPELLED(name)

static void *find_function(const char *library, const char *name)
{
    void *const function = dlopen(library, RTLD_LAZY | RTLD_GLOBAL) ? dlsym(RTLD_NEXT, name) : NULL;
    if (!function)
        fatal(format_text("%s; install that library, or unscathed again", dlerror()));
    return function;
}

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define FORWARD(type, name, parameters, ...)                   \
    type name parameters                                       \
    {                                                          \
        static type(*_Atomic function) parameters;             \
        if (!function)                                         \
            function = find_function(LIBRARY, EXPANDED(name)); \
        return function(__VA_ARGS__);                          \
    }

/* clang-format off */
#define LIBRARY "libelf.so.1"
FORWARD(unsigned, elf_version, (unsigned a), a)
FORWARD(Elf *, elf_begin, (int a, Elf_Cmd b, Elf *c), a, b, c)
FORWARD(int, elf_end, (Elf *a), a)
FORWARD(int, elf_getshdrstrndx, (Elf *a, size_t *b), a, b)
FORWARD(Elf_Scn *, elf_nextscn, (Elf *a, Elf_Scn *b), a, b)
FORWARD(char *, elf_strptr, (Elf *a, size_t b, size_t c), a, b, c)
FORWARD(Elf64_Ehdr *, elf64_getehdr, (Elf *a), a)
FORWARD(Elf64_Shdr *, elf64_getshdr, (Elf_Scn *a), a)
FORWARD(GElf_Phdr *, gelf_getphdr, (Elf *a, int b, GElf_Phdr *c), a, b, c)
#undef LIBRARY

#define LIBRARY "libunwind-" EXPANDED(UNW_TARGET) ".so.8"
FORWARD(unw_addr_space_t, unw_create_addr_space, (unw_accessors_t *a, int b), a, b)
FORWARD(int, unw_init_remote, (unw_cursor_t *a, unw_addr_space_t b, void *c), a, b, c)
FORWARD(int, unw_reg_states_iterate, (unw_cursor_t *a, unw_reg_states_callback b, void *c), a, b, c)
FORWARD(int, unw_apply_reg_state, (unw_cursor_t *a, void *b), a, b)
FORWARD(int, unw_get_reg, (unw_cursor_t *a, int b, unw_word_t *c), a, b, c)
FORWARD(int, unw_is_signal_frame, (unw_cursor_t *a), a)
FORWARD(int, UNW_OBJ(dwarf_search_unwind_table),
        (unw_addr_space_t a, unw_word_t b, unw_dyn_info_t *c, unw_proc_info_t *d, int e, void *f),
        a, b, c, d, e, f)
#undef LIBRARY

#ifdef HAVE_LIBDW
#define LIBRARY "libdw.so.1"
FORWARD(Dwarf *, dwarf_begin_elf, (Elf *a, Dwarf_Cmd b, Elf_Scn *c), a, b, c)
FORWARD(int, dwarf_end, (Dwarf *a), a)
FORWARD(int, dwarf_get_units,
        (Dwarf *a, Dwarf_CU *b, Dwarf_CU **c, Dwarf_Half *d, uint8_t *e, Dwarf_Die *f, Dwarf_Die *g),
        a, b, c, d, e, f, g)
FORWARD(Dwarf_Die *, dwarf_addrdie, (Dwarf *a, Dwarf_Addr b, Dwarf_Die *c), a, b, c)
FORWARD(int, dwarf_child, (Dwarf_Die *a, Dwarf_Die *b), a, b)
FORWARD(int, dwarf_siblingof, (Dwarf_Die *a, Dwarf_Die *b), a, b)
FORWARD(int, dwarf_tag, (Dwarf_Die *a), a)
FORWARD(ptrdiff_t, dwarf_ranges,
        (Dwarf_Die *a, ptrdiff_t b, Dwarf_Addr *c, Dwarf_Addr *d, Dwarf_Addr *e), a, b, c, d, e)
FORWARD(int, dwarf_hasattr, (Dwarf_Die *a, unsigned b), a, b)
FORWARD(Dwarf_Attribute *, dwarf_attr, (Dwarf_Die *a, unsigned b, Dwarf_Attribute *c), a, b, c)
FORWARD(Dwarf_Attribute *, dwarf_attr_integrate,
        (Dwarf_Die *a, unsigned b, Dwarf_Attribute *c), a, b, c)
FORWARD(const char *, dwarf_formstring, (Dwarf_Attribute *a), a)
FORWARD(int, dwarf_formudata, (Dwarf_Attribute *a, Dwarf_Word *b), a, b)
FORWARD(int, dwarf_getsrcfiles, (Dwarf_Die *a, Dwarf_Files **b, size_t *c), a, b, c)
FORWARD(const char *, dwarf_filesrc,
        (Dwarf_Files *a, size_t b, Dwarf_Word *c, Dwarf_Word *d), a, b, c, d)
FORWARD(Dwarf_Line *, dwarf_getsrc_die, (Dwarf_Die *a, Dwarf_Addr b), a, b)
FORWARD(int, dwarf_lineno, (Dwarf_Line *a, int *b), a, b)
FORWARD(const char *, dwarf_linesrc, (Dwarf_Line *a, Dwarf_Word *b, Dwarf_Word *c), a, b, c)
FORWARD(Dwarf_CFI *, dwarf_getcfi, (Dwarf *a), a)
FORWARD(Dwarf_CFI *, dwarf_getcfi_elf, (Elf *a), a)
FORWARD(int, dwarf_cfi_end, (Dwarf_CFI *a), a)
FORWARD(int, dwarf_cfi_addrframe, (Dwarf_CFI *a, Dwarf_Addr b, Dwarf_Frame **c), a, b, c)
FORWARD(int, dwarf_frame_info, (Dwarf_Frame *a, Dwarf_Addr *b, Dwarf_Addr *c, bool *d), a, b, c, d)
FORWARD(int, dwarf_frame_cfa, (Dwarf_Frame *a, Dwarf_Op **b, size_t *c), a, b, c)
FORWARD(int, dwarf_frame_register,
        (Dwarf_Frame *a, int b, Dwarf_Op c[3], Dwarf_Op **d, size_t *e), a, b, c, d, e)
#undef LIBRARY
#endif

#define LIBRARY "libpcre2-8.so.0"
FORWARD(pcre2_code *, pcre2_compile,
        (PCRE2_SPTR a, PCRE2_SIZE b, uint32_t c, int *d, PCRE2_SIZE *e, pcre2_compile_context *f),
        a, b, c, d, e, f)
FORWARD(void, pcre2_code_free, (pcre2_code *a), a)
FORWARD(int, pcre2_get_error_message, (int a, PCRE2_UCHAR *b, PCRE2_SIZE c), a, b, c)
FORWARD(pcre2_match_data *, pcre2_match_data_create, (uint32_t a, pcre2_general_context *b), a, b)
FORWARD(void, pcre2_match_data_free, (pcre2_match_data *a), a)
FORWARD(PCRE2_SIZE *, pcre2_get_ovector_pointer, (pcre2_match_data *a), a)
FORWARD(int, pcre2_match,
        (const pcre2_code *a, PCRE2_SPTR b, PCRE2_SIZE c, PCRE2_SIZE d, uint32_t e,
         pcre2_match_data *f, pcre2_match_context *g),
        a, b, c, d, e, f, g)
#undef LIBRARY
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
