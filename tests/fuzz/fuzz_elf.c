#include "scratch.h"

#include "stack/elf.h"

enum {
    TEXT_START = 0x1000,
    TEXT_SIZE = 64
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_as_scratch_file("program", data, size);
    AUTO_FREE char *path = path_join(scratch, "program");
    ElfFile file;
    if (!elf_open(path, &file))
        return 0;
    const ElfBytes strings = elf_read_section(&file, ".strtab");
    assert(strings.size <= size && (!strings.bytes || strings.bytes[strings.size] == '\0'));
    assert(!elf_symbol_address(&file, "main") || memmem(data, size, "main", strlen("main")));
    free(strings.bytes);

    Symbols symbols;
    symbols_read(&file, &symbols);
    for (uint64_t offset = 0; offset < TEXT_SIZE; offset += 7) {
        const char *const name = symbols_find(&symbols, TEXT_START + offset);
        assert(!name || strlen(name) <= symbols.names.size);
    }
    symbols_free(&symbols);
    elf_close(&file);
    return 0;
}
