/* Finds where the values in a JSON file begin and end. jansson can only read a file whole. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/types.h>

enum {
    SCANNER_CHUNK = 16 * 1024,
    SCANNER_DEEPEST = 64,
};

typedef enum {
    SCAN_OK,
    SCAN_CUT_OFF,
    SCAN_TOO_DEEP,
    SCAN_TOO_LONG,
    SCAN_MALFORMED,
    SCAN_UNREADABLE,
} ScanFault;

/* Set `fd` and `chunk_offset`, where to start, and zero the rest. The first fault stays. */
typedef struct {
    int fd;
    off_t chunk_offset;
    size_t position;
    size_t size;
    ScanFault fault;
    int error; /* the errno, for SCAN_UNREADABLE */
    char chunk[SCANNER_CHUNK];
} Scanner;

off_t scanner_offset(const Scanner *scanner);
void scanner_skip_byte_order_mark(Scanner *scanner);

/* Skips white space, and returns the next byte or EOF. */
int scanner_peek(Scanner *scanner);

/* Takes the next byte if it is `wanted`. To `scanner_expect` anything else is a fault. */
bool scanner_accept(Scanner *scanner, char wanted);
bool scanner_expect(Scanner *scanner, char wanted);

/* Passes over one value, and replaces the contents of `text` with it unless that is NULL. */
bool scanner_take_value(Scanner *scanner, Buffer *text);
