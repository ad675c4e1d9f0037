#include "tracee/memory_reader.h"

#include "base/buffer.h"
#include "tracee/memory.h"

#include <string.h>
#include <sys/param.h>

enum {
    LONGEST_TEXT = 8192
};

static const unsigned char *block_at(MemoryReader *reader, uint64_t start)
{
    const size_t slot = start / MEMORY_BLOCK_SIZE % MEMORY_BLOCK_COUNT;
    if (reader->has_failed || start == 0 ||
        (reader->addresses[slot] != start &&
         memory_read(reader->tid, start, reader->blocks[slot], MEMORY_BLOCK_SIZE) < 0)) {
        reader->has_failed = true;
        reader->addresses[slot] = 0;
        return NULL;
    }
    reader->addresses[slot] = start;
    return reader->blocks[slot];
}

void reader_bytes(MemoryReader *reader, uint64_t address, void *ret_bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const size_t offset = (address + done) % MEMORY_BLOCK_SIZE;
        const size_t part = MIN(size - done, MEMORY_BLOCK_SIZE - offset);
        const unsigned char *const block = block_at(reader, address + done - offset);
        if (!block) {
            memset(ret_bytes, 0, size);
            return;
        }
        memcpy((char *)ret_bytes + done, block + offset, part);
        done += part;
    }
}

/* Both processors put the low byte first. */
static uint64_t read_number(MemoryReader *reader, uint64_t address, size_t size)
{
    uint64_t number = 0;
    reader_bytes(reader, address, &number, size);
    return number;
}

uint64_t reader_u64(MemoryReader *reader, uint64_t address)
{
    return read_number(reader, address, sizeof(uint64_t));
}

uint32_t reader_u32(MemoryReader *reader, uint64_t address)
{
    return (uint32_t)read_number(reader, address, sizeof(uint32_t));
}

uint16_t reader_u16(MemoryReader *reader, uint64_t address)
{
    return (uint16_t)read_number(reader, address, sizeof(uint16_t));
}

uint8_t reader_u8(MemoryReader *reader, uint64_t address)
{
    return (uint8_t)read_number(reader, address, sizeof(uint8_t));
}

char *reader_text(MemoryReader *reader, uint64_t address, uint64_t length)
{
    reader->has_failed |= length > LONGEST_TEXT;
    if (reader->has_failed)
        return NULL;
    AUTO_FREE char *text = allocate_zeroed(length + 1, 1);
    reader_bytes(reader, address, text, length);
    return reader->has_failed ? NULL : take_text(&text);
}

char *reader_string(MemoryReader *reader, uint64_t address)
{
    uint64_t length = 0;
    while (length <= LONGEST_TEXT && reader_u8(reader, address + length))
        length++;
    return reader_text(reader, address, length);
}
