#include "fuzz.h"

#include "stack/go_table.h"

enum {
    TEXT_START = 0x1000,
    TEXT_SIZE = 64
};

static void check_text(const char *text, ElfBytes section)
{
    assert(!text || (text >= section.bytes && text + strlen(text) <= section.bytes + section.size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *bytes = allocate_zeroed(size + 1, 1);
    memcpy(bytes, data, size);
    const ElfBytes section = {bytes, size, 0};
    GoTable table;
    if (!go_table_parse(section, TEXT_START, &table))
        return 0;
    for (uint64_t offset = 0; offset < TEXT_SIZE; offset += 7) {
        GoLocation location;
        if (!go_table_find(&table, table.text_start + offset, &location))
            continue;
        check_text(location.function, section);
        check_text(location.file, section);
        check_text(location.inlined_file, section);
    }
    return 0;
}
