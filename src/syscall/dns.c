#include "syscall/dns.h"

#include "base/buffer.h"

#include <string.h>

enum {
    HEADER_SIZE = 12,
    LONGEST_LABEL = 63,
    RESPONSE_OR_OPCODE = 0xf8
};

char *dns_query_name(const uint8_t *packet, size_t size)
{
    if (size <= HEADER_SIZE || (packet[2] & RESPONSE_OR_OPCODE) || (packet[4] | packet[5]) == 0)
        return NULL;
    AUTO_BUFFER Buffer name = {0};
    for (size_t at = HEADER_SIZE; packet[at] != 0;) {
        const size_t length = packet[at++];
        if (length > LONGEST_LABEL || at + length >= size || memchr(packet + at, '\0', length))
            return NULL;
        if (name.length > 0)
            buffer_append_byte(&name, '.');
        buffer_append(&name, packet + at, length);
        at += length;
    }
    if (name.length == 0)
        buffer_append_byte(&name, '.');
    return buffer_take(&name);
}
