/* Internet addresses by prefix: 10.0.0.0/8, [fd00::/8] or [fd00::]/8. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>
#include <stdbool.h>

/* An IPv4 range is held as its IPv4-mapped twin, so the two spellings are one range. */
typedef struct {
    struct in6_addr first;
    unsigned bits;
} AddressRange;

/* `text` has a slash. `rule` is all of the pattern, for messages. */
int address_range_parse(const char *text, const char *rule, AddressRange *ret_range, Error *error);

/* `host` is spelled as in a target. No IPv6 range, not even [::/0], has an IPv4 address. */
bool address_range_has(const AddressRange *range, const char *host);
