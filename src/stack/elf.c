#include "stack/elf.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* libelf would keep its own copy, and put no NUL after it. */
static char *read_range(int fd, uint64_t offset, uint64_t size)
{
    struct stat info;
    if (fstat(fd, &info) < 0 || offset > (uint64_t)info.st_size ||
        size > (uint64_t)info.st_size - offset)
        return NULL;
    AUTO_FREE char *bytes = reallocate(NULL, size + 1, 1);
    bytes[size] = '\0';
    return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size ? take_text(&bytes) : NULL;
}

bool elf_open(const char *path, ElfFile *ret_file)
{
    elf_version(EV_CURRENT);
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* It is read and not mapped, since a test may truncate its own program at any time. */
    *ret_file = (ElfFile){.fd = fd, .handle = elf_begin(fd, ELF_C_READ, NULL)};
    if (!elf64_getehdr(ret_file->handle) ||
        elf_getshdrstrndx(ret_file->handle, &ret_file->names_section) < 0) {
        elf_close(ret_file);
        return false;
    }
    elf_load_address(ret_file, 0, &ret_file->first_address);
    return true;
}

void elf_close(ElfFile *file)
{
    elf_end(file->handle);
    close_descriptor(&file->fd);
}

bool elf_load_address(const ElfFile *file, uint64_t offset, uint64_t *ret_address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->handle, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
            *ret_address = segment.p_vaddr + (offset - segment.p_offset);
            return true;
        }
    return false;
}

static const Elf64_Shdr *find_section(const ElfFile *file, const char *name)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->handle, section));) {
        const Elf64_Shdr *const header = elf64_getshdr(section);
        if (header && header->sh_type != SHT_NOBITS &&
            same_optional(elf_strptr(file->handle, file->names_section, header->sh_name), name))
            return header;
    }
    return NULL;
}

bool elf_has_section(const ElfFile *file, const char *name)
{
    return find_section(file, name) != NULL;
}

uint64_t elf_section_address(const ElfFile *file, const char *name)
{
    const Elf64_Shdr *const section = find_section(file, name);
    return section ? section->sh_addr : 0;
}

ElfBytes elf_read_section(const ElfFile *file, const char *name)
{
    const Elf64_Shdr *const section = find_section(file, name);
    char *const bytes = section ? read_range(file->fd, section->sh_offset, section->sh_size) : NULL;
    return bytes ? (ElfBytes){bytes, section->sh_size, section->sh_addr} : (ElfBytes){0};
}

bool elf_section_holds(const ElfFile *file, const char *name, const void *wanted, size_t size)
{
    /* A window at a time: memory for a whole section would take longer than the search. */
    char window[64 * 1024];
    const Elf64_Shdr *const section = find_section(file, name);
    for (uint64_t at = 0; section && at < section->sh_size; at += sizeof window - size) {
        const ssize_t length = pread(file->fd, window, MIN(sizeof window, section->sh_size - at),
                                     (off_t)(section->sh_offset + at));
        if (length <= 0)
            return false;
        if (memmem(window, (size_t)length, wanted, size))
            return true;
    }
    return false;
}

static uint64_t search_table(const ElfFile *file, const char *table_name, const char *strings_name,
                             const char *name)
{
    const ElfBytes table = elf_read_section(file, table_name);
    const ElfBytes strings = elf_read_section(file, strings_name);
    const Elf64_Sym *const symbols = (const void *)table.bytes;
    uint64_t address = 0;
    for (size_t i = 0; !address && i < table.size / sizeof *symbols; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name < strings.size &&
            same_text(strings.bytes + symbols[i].st_name, name))
            address = symbols[i].st_value;
    free(table.bytes);
    free(strings.bytes);
    return address;
}

uint64_t elf_symbol_address(const ElfFile *file, const char *name)
{
    const uint64_t address = search_table(file, ".dynsym", ".dynstr", name);
    return address ? address : search_table(file, ".symtab", ".strtab", name);
}

static int by_address(const void *left, const void *right)
{
    const Elf64_Sym *const a = left;
    const Elf64_Sym *const b = right;
    return (a->st_value > b->st_value) - (a->st_value < b->st_value);
}

void symbols_read(const ElfFile *file, Symbols *ret_symbols)
{
    const bool is_stripped = !elf_has_section(file, ".symtab");
    ElfBytes table = elf_read_section(file, is_stripped ? ".dynsym" : ".symtab");
    const ElfBytes names = elf_read_section(file, is_stripped ? ".dynstr" : ".strtab");
    Elf64_Sym *const all = (void *)table.bytes;
    size_t count = 0;
    for (size_t i = 0; i < table.size / sizeof *all; i++)
        if (ELF64_ST_TYPE(all[i].st_info) == STT_FUNC && all[i].st_shndx != SHN_UNDEF &&
            all[i].st_size > 0 && all[i].st_name < names.size)
            all[count++] = all[i];
    if (count > 0)
        qsort(all, count, sizeof *all, by_address);
    table.size = count * sizeof *all;
    *ret_symbols = (Symbols){table, names};
}

void symbols_free(Symbols *symbols)
{
    free(symbols->table.bytes);
    free(symbols->names.bytes);
}

const char *symbols_find(const Symbols *symbols, uint64_t address)
{
    const Elf64_Sym *const all = (const void *)symbols->table.bytes;
    size_t low = 0;
    size_t high = symbols->table.size / sizeof *all;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (all[middle].st_value <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || address - all[low - 1].st_value >= all[low - 1].st_size)
        return NULL;
    return symbols->names.bytes + all[low - 1].st_name;
}
