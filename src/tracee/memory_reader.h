/* Follows pointers in a stopped tracee. After one bad read all reads give 0, so check at the end.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    MEMORY_BLOCK_SIZE = 1024,
    MEMORY_BLOCK_COUNT = 32,
};

/* Set `tid`, and zero the rest. It keeps what it read, so it serves for one stop. */
typedef struct {
    pid_t tid;
    bool has_failed;
    uint64_t addresses[MEMORY_BLOCK_COUNT];
    unsigned char blocks[MEMORY_BLOCK_COUNT][MEMORY_BLOCK_SIZE];
} MemoryReader;

void reader_bytes(MemoryReader *reader, uint64_t address, void *ret_bytes, size_t size);
uint64_t reader_u64(MemoryReader *reader, uint64_t address);
uint32_t reader_u32(MemoryReader *reader, uint64_t address);
uint16_t reader_u16(MemoryReader *reader, uint64_t address);
uint8_t reader_u8(MemoryReader *reader, uint64_t address);

/* These two give NULL on failure. A text of more than a few thousand bytes is one. */
char *reader_text(MemoryReader *reader, uint64_t address, uint64_t length);
char *reader_string(MemoryReader *reader, uint64_t address);
