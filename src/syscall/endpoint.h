/* A socket address, in the one form in which it is compared and shown. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/un.h>

typedef enum {
    ENDPOINT_NONE, /* unspecified, or malformed so that the kernel will refuse it */
    ENDPOINT_INTERNET,
    ENDPOINT_PATH,
    ENDPOINT_ABSTRACT,
    ENDPOINT_OTHER,
} EndpointKind;

typedef struct {
    EndpointKind kind;
    int family;
    struct in6_addr address; /* IPv4 in its mapped form */
    uint16_t port;
    /* Without an abstract name's first NUL. */
    char name[sizeof((struct sockaddr_un){0}).sun_path + 1];
    size_t name_length;
} Endpoint;

Endpoint endpoint_parse(const void *address, size_t size);

/* The mapped form of the four bytes of an IPv4 address. */
struct in6_addr map_ipv4(const void *bytes);

/* Whether the address leads to this machine: loopback, or one of its interfaces. */
bool endpoint_is_local(const Endpoint *endpoint);

/* Spells a target, such as "tcp:[::1]:80" or "unix:@name". `scheme` is for an internet address. */
char *endpoint_target(const Endpoint *endpoint, const char *scheme);
