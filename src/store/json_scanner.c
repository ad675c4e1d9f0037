#include "store/json_scanner.h"

#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Far more than the longest argv that the kernel takes, with every byte escaped. */
    LONGEST_VALUE = 128 * 1024 * 1024
};

typedef struct {
    unsigned depth;
    bool is_in_string;
    bool is_escaped;
    bool is_complete;
} Nesting;

static const bool is_special[UCHAR_MAX + 1] = {
    ['"'] = true, ['\\'] = true, ['{'] = true, ['}'] = true, ['['] = true, [']'] = true};

static bool fail(Scanner *scanner, ScanFault fault)
{
    if (scanner->fault == SCAN_OK)
        scanner->fault = fault;
    return false;
}

/* Returns whether there is a byte at `position`. */
static bool fill(Scanner *scanner)
{
    if (scanner->position < scanner->size)
        return true;
    scanner->chunk_offset += (off_t)scanner->size;
    scanner->position = scanner->size = 0;
    const ssize_t size = TEMP_FAILURE_RETRY(
        pread(scanner->fd, scanner->chunk, sizeof scanner->chunk, scanner->chunk_offset));
    if (size < 0) {
        scanner->error = errno;
        return fail(scanner, SCAN_UNREADABLE);
    }
    scanner->size = (size_t)size;
    return size > 0;
}

off_t scanner_offset(const Scanner *scanner)
{
    return scanner->chunk_offset + (off_t)scanner->position;
}

void scanner_skip_byte_order_mark(Scanner *scanner)
{
    if (fill(scanner) && scanner->size >= 3 && memcmp(scanner->chunk, BYTE_ORDER_MARK, 3) == 0)
        scanner->position = 3;
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

int scanner_peek(Scanner *scanner)
{
    for (; fill(scanner); scanner->position++)
        if (!is_space(scanner->chunk[scanner->position]))
            return (unsigned char)scanner->chunk[scanner->position];
    return EOF;
}

bool scanner_accept(Scanner *scanner, char wanted)
{
    if (scanner_peek(scanner) != wanted)
        return false;
    scanner->position++;
    return true;
}

bool scanner_expect(Scanner *scanner, char wanted)
{
    return scanner_accept(scanner, wanted) ||
           fail(scanner, scanner_peek(scanner) == EOF ? SCAN_CUT_OFF : SCAN_MALFORMED);
}

/* Returns whether `byte` is still part of the value. */
static bool follow(Nesting *nesting, char byte)
{
    const bool closes = byte == '}' || byte == ']';
    if (nesting->is_in_string) {
        nesting->is_in_string = nesting->is_escaped || byte != '"';
        nesting->is_escaped = !nesting->is_escaped && byte == '\\';
        nesting->is_complete = !nesting->is_in_string && nesting->depth == 0;
    } else if (nesting->depth == 0 && (closes || byte == ',' || is_space(byte))) {
        nesting->is_complete = true;
        return false;
    } else if (byte == '"') {
        nesting->is_in_string = true;
    } else if (byte == '{' || byte == '[') {
        nesting->depth++;
    } else if (closes) {
        nesting->is_complete = --nesting->depth == 0;
    }
    return true;
}

/* Returns where in the chunk the value ends or gets too deep, or else the chunk's size. */
static size_t follow_chunk(const Scanner *scanner, Nesting *nesting)
{
    size_t at = scanner->position;
    while (at < scanner->size && !nesting->is_complete && nesting->depth <= SCANNER_DEEPEST) {
        /* Most bytes are of these kinds. The chunk's last is always left to `follow`. */
        const bool is_inside = nesting->is_in_string ? !nesting->is_escaped : nesting->depth > 0;
        while (is_inside && at + 1 < scanner->size &&
               !is_special[(unsigned char)scanner->chunk[at]])
            at++;
        at += follow(nesting, scanner->chunk[at]);
    }
    return at;
}

bool scanner_take_value(Scanner *scanner, Buffer *text)
{
    if (text)
        buffer_truncate(text, 0);
    scanner_peek(scanner);
    const off_t start = scanner_offset(scanner);
    for (Nesting nesting = {0}; !nesting.is_complete;) {
        if (!fill(scanner))
            return fail(scanner, SCAN_CUT_OFF);
        const size_t first = scanner->position;
        scanner->position = follow_chunk(scanner, &nesting);
        if (nesting.depth > SCANNER_DEEPEST)
            return fail(scanner, SCAN_TOO_DEEP);
        if (text)
            buffer_append(text, scanner->chunk + first, scanner->position - first);
        if (text && text->length > LONGEST_VALUE)
            return fail(scanner, SCAN_TOO_LONG);
    }
    return scanner_offset(scanner) > start || fail(scanner, SCAN_MALFORMED);
}
