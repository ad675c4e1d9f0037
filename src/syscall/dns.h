/* Reading the question out of a DNS query. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    DNS_PORT = 53
};

/* Returns the name that the packet asks about, or NULL if it is no query. */
char *dns_query_name(const uint8_t *packet, size_t size);
