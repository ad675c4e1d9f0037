#include "stack/elf.h"

#include "base/file.h"
#include "base/text.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

struct ElfSection {
    Elf64_Shdr header;
};

/* It is read and not mapped, since a test may truncate its own program at any time. */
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

static uint64_t first_load_address(int fd, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum; i++)
        if (pread(fd, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) ==
                sizeof segment &&
            segment.p_type == PT_LOAD)
            return segment.p_vaddr - segment.p_offset;
    return 0;
}

bool elf_open(const char *path, ElfFile *ret_file)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf64_Ehdr header;
    if (fd < 0 || pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_shstrndx >= header.e_shnum)
        return false;
    struct ElfSection *const sections =
        (void *)read_range(fd, header.e_shoff, header.e_shnum * sizeof *sections);
    const Elf64_Shdr *const table = sections ? &sections[header.e_shstrndx].header : NULL;
    char *const names = table ? read_range(fd, table->sh_offset, table->sh_size) : NULL;
    if (!names) {
        free(sections);
        return false;
    }
    *ret_file = (ElfFile){fd,    sections,       header.e_shnum,
                          names, table->sh_size, first_load_address(fd, &header)};
    take_descriptor(&fd);
    return true;
}

void elf_close(ElfFile *file)
{
    close_descriptor(&file->fd);
    free(file->sections);
    free(file->section_names);
}

static const Elf64_Shdr *find_section(const ElfFile *file, const char *name)
{
    for (size_t i = 0; i < file->section_count; i++) {
        const Elf64_Shdr *const section = &file->sections[i].header;
        if (section->sh_name < file->section_names_size && section->sh_type != SHT_NOBITS &&
            same_text(file->section_names + section->sh_name, name))
            return section;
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
    const ElfBytes section = elf_read_section(file, name);
    const bool holds = section.bytes && memmem(section.bytes, section.size, wanted, size);
    free(section.bytes);
    return holds;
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
