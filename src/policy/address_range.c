#include "policy/address_range.h"

#include "base/memory.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <limits.h>

enum {
    IPV6_BITS = 128,
    MAPPED_PREFIX_BITS = 96,
};

static bool read_address(const char *host, struct in6_addr *ret_address)
{
    const bool is_ipv6 = host[0] == '[' && ends_with(host, "]");
    if (!is_ipv6 && strchr(host, ':'))
        return false;
    AUTO_FREE char *text =
        is_ipv6 ? copy_prefix(host + 1, strlen(host) - 2) : format_text("::ffff:%s", host);
    return (is_ipv6 || strchr(host, '.')) && inet_pton(AF_INET6, text, ret_address) == 1;
}

static struct in6_addr first_address(struct in6_addr address, unsigned bits)
{
    for (unsigned bit = bits; bit < IPV6_BITS; bit++)
        address.s6_addr[bit / CHAR_BIT] &= (uint8_t) ~(0x80U >> (bit % CHAR_BIT));
    return address;
}

/* 10.1.2.3/8 may have been meant as one host, so it is not widened in silence. */
static int check_first_address(const AddressRange *range, bool is_ipv6, const char *rule,
                               Error *error)
{
    const struct in6_addr first = first_address(range->first, range->bits);
    if (IN6_ARE_ADDR_EQUAL(&first, &range->first))
        return 0;
    char text[INET6_ADDRSTRLEN];
    inet_ntop(is_ipv6 ? AF_INET6 : AF_INET,
              first.s6_addr + (is_ipv6 ? 0 : MAPPED_PREFIX_BITS / CHAR_BIT), text, sizeof text);
    return FAIL(error, STAGE_POLICY,
                "the address in '%s' has bits set beyond its prefix; write %s%s/%u%s for the "
                "range, or the address alone",
                rule, is_ipv6 ? "[" : "", text, range->bits - (is_ipv6 ? 0 : MAPPED_PREFIX_BITS),
                is_ipv6 ? "]" : "");
}

int address_range_parse(const char *text, const char *rule, AddressRange *ret_range, Error *error)
{
    const char *const slash = strchr(text, '/');
    const bool is_ipv6 = text[0] == '[';
    const bool closes_late = is_ipv6 && ends_with(slash, "]");
    AUTO_FREE char *host = format_text("%.*s%s", (int)(slash - text), text, closes_late ? "]" : "");
    AUTO_FREE char *prefix = copy_prefix(slash + 1, strlen(slash + 1) - closes_late);
    if (!read_address(host, &ret_range->first))
        return FAIL(error, STAGE_POLICY,
                    "the range in '%s' does not start with a whole address; write one such as "
                    "10.0.0.0/8 or [fd00::/8]",
                    rule);
    const unsigned implied = is_ipv6 ? 0 : MAPPED_PREFIX_BITS;
    const unsigned long bits = strtoul(prefix, NULL, 10);
    if (!*prefix || prefix[strspn(prefix, "0123456789")] || bits > IPV6_BITS - implied)
        return FAIL(error, STAGE_POLICY,
                    "the prefix length in '%s' must be a number from 0 to %u, not '%s'", rule,
                    IPV6_BITS - implied, prefix);
    ret_range->bits = implied + (unsigned)bits;
    return check_first_address(ret_range, is_ipv6, rule, error);
}

bool address_range_has(const AddressRange *range, const char *host)
{
    struct in6_addr address;
    if (!read_address(host, &address) ||
        IN6_IS_ADDR_V4MAPPED(&address) != IN6_IS_ADDR_V4MAPPED(&range->first))
        return false;
    address = first_address(address, range->bits);
    return IN6_ARE_ADDR_EQUAL(&address, &range->first);
}
