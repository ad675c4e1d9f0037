#include "syscall/endpoint.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <ifaddrs.h>

enum {
    IPV4_OFFSET = 12,
    SHORTEST_IPV6_ADDRESS = 24,
    LOOPBACK_NETWORK = 127
};

struct in6_addr map_ipv4(const void *bytes)
{
    struct in6_addr mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(mapped.s6_addr + IPV4_OFFSET, bytes, sizeof(struct in_addr));
    return mapped;
}

static void parse_unix(const struct sockaddr_un *address, size_t size, Endpoint *endpoint)
{
    const size_t length = size - offsetof(struct sockaddr_un, sun_path);
    if (length == 0 || length > sizeof address->sun_path)
        return;
    const bool is_abstract = address->sun_path[0] == '\0';
    endpoint->kind = is_abstract ? ENDPOINT_ABSTRACT : ENDPOINT_PATH;
    endpoint->name_length = is_abstract ? length - 1 : strnlen(address->sun_path, length);
    memcpy(endpoint->name, address->sun_path + is_abstract, endpoint->name_length);
}

Endpoint endpoint_parse(const void *address, size_t size)
{
    union {
        struct sockaddr_storage any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
    } copy = {0};
    Endpoint endpoint = {0};
    if (size < sizeof(sa_family_t) || size > sizeof copy)
        return endpoint;
    memcpy(&copy, address, size);
    endpoint.family = copy.any.ss_family;
    if (endpoint.family == AF_INET && size >= sizeof copy.v4) {
        /* As a destination, "any address" means this machine. */
        if (copy.v4.sin_addr.s_addr == htonl(INADDR_ANY))
            copy.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        endpoint.kind = ENDPOINT_INTERNET;
        endpoint.address = map_ipv4(&copy.v4.sin_addr);
        endpoint.port = ntohs(copy.v4.sin_port);
    } else if (endpoint.family == AF_INET6 && size >= SHORTEST_IPV6_ADDRESS) {
        endpoint.kind = ENDPOINT_INTERNET;
        endpoint.address =
            IN6_IS_ADDR_UNSPECIFIED(&copy.v6.sin6_addr) ? in6addr_loopback : copy.v6.sin6_addr;
        if (IN6_IS_ADDR_V4MAPPED(&endpoint.address) && endpoint.address.s6_addr32[3] == 0)
            endpoint.address.s6_addr32[3] = htonl(INADDR_LOOPBACK);
        endpoint.port = ntohs(copy.v6.sin6_port);
    } else if (endpoint.family == AF_UNIX) {
        parse_unix(&copy.local, size, &endpoint);
    } else if (endpoint.family != AF_UNSPEC && endpoint.family != AF_INET &&
               endpoint.family != AF_INET6) {
        endpoint.kind = ENDPOINT_OTHER;
    }
    return endpoint;
}

bool endpoint_is_local(const Endpoint *endpoint)
{
    const struct in6_addr *const address = &endpoint->address;
    if (IN6_IS_ADDR_LOOPBACK(address) ||
        (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[IPV4_OFFSET] == LOOPBACK_NETWORK))
        return true;
    struct ifaddrs *interfaces = NULL;
    bool is_local = false;
    if (getifaddrs(&interfaces) < 0)
        return false;
    for (const struct ifaddrs *each = interfaces; each && !is_local; each = each->ifa_next) {
        const int family = each->ifa_addr ? each->ifa_addr->sa_family : AF_UNSPEC;
        if (family != AF_INET && family != AF_INET6)
            continue;
        const Endpoint own =
            endpoint_parse(each->ifa_addr, family == AF_INET ? sizeof(struct sockaddr_in)
                                                             : sizeof(struct sockaddr_in6));
        is_local = IN6_ARE_ADDR_EQUAL(&own.address, address);
    }
    freeifaddrs(interfaces);
    return is_local;
}

char *endpoint_target(const Endpoint *endpoint, const char *scheme)
{
    char text[INET6_ADDRSTRLEN] = "";
    if (endpoint->kind == ENDPOINT_INTERNET && IN6_IS_ADDR_V4MAPPED(&endpoint->address)) {
        inet_ntop(AF_INET, endpoint->address.s6_addr + IPV4_OFFSET, text, sizeof text);
        return format_text("%s:%s:%u", scheme, text, endpoint->port);
    }
    if (endpoint->kind == ENDPOINT_INTERNET) {
        inet_ntop(AF_INET6, &endpoint->address, text, sizeof text);
        return format_text("%s:[%s]:%u", scheme, text, endpoint->port);
    }
    if (endpoint->kind != ENDPOINT_PATH && endpoint->kind != ENDPOINT_ABSTRACT)
        return format_text("socket:family-%d", endpoint->family);
    Buffer target = {0};
    buffer_append_text(&target, endpoint->kind == ENDPOINT_ABSTRACT ? "unix:@" : "unix:");
    for (size_t i = 0; i < endpoint->name_length; i++)
        buffer_append(&target, endpoint->name[i] ? &endpoint->name[i] : "@", 1);
    return buffer_take(&target);
}
