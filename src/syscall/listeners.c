#include "syscall/listeners.h"

#include "base/file.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    KERNEL_MINOR_BITS = 20
};

/* How well a socket's own address fits a destination. The kernel delivers to the best. */
typedef enum {
    FIT_NONE,
    FIT_ANY_ADDRESS,
    FIT_EXACT
} Fit;

typedef struct {
    const Map *own;
    const Endpoint *endpoint;
    const struct stat *file;
    Fit best;
    Owner owner;
} Search;

typedef void Examiner(const struct nlmsghdr *message, Search *search);

static void consider(Search *search, Fit fit, uint32_t inode)
{
    if (fit == FIT_NONE || fit < search->best || inode == 0)
        return;
    if (fit > search->best || search->owner != OWNER_OUTSIDE)
        search->owner = map_contains(search->own, NUMBER_KEY(inode)) ? OWNER_RUN : OWNER_OUTSIDE;
    search->best = fit;
}

/* Returns the payload of an attribute that follows a message's fixed part, or NULL. */
static const void *find_attribute(const struct nlmsghdr *message, size_t fixed_size, unsigned type,
                                  size_t *ret_size)
{
    for (size_t at = NLMSG_SPACE(fixed_size); at + sizeof(struct rtattr) <= message->nlmsg_len;) {
        const struct rtattr *const attribute = (const void *)((const char *)message + at);
        if (attribute->rta_len < sizeof *attribute)
            break;
        if (attribute->rta_type == type) {
            *ret_size = attribute->rta_len - sizeof *attribute;
            return attribute + 1;
        }
        at += RTA_ALIGN(attribute->rta_len);
    }
    return NULL;
}

static int dump_sockets(const void *request, size_t size, Examiner *examine, Search *search)
{
    AUTO_CLOSE int fd = or_errno(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    if (fd < 0)
        return fd;
    union {
        struct nlmsghdr header;
        char bytes[32 * 1024];
    } packet;
    packet.header = (struct nlmsghdr){(uint32_t)NLMSG_LENGTH(size), SOCK_DIAG_BY_FAMILY,
                                      NLM_F_REQUEST | NLM_F_DUMP, 0, 0};
    memcpy(packet.bytes + NLMSG_HDRLEN, request, size);
    int length = write_all(fd, &packet, packet.header.nlmsg_len);
    while (length >= 0) {
        length = or_errno(TEMP_FAILURE_RETRY(read(fd, &packet, sizeof packet)));
        for (int at = 0; at < length;) {
            const struct nlmsghdr *const message = (const void *)(packet.bytes + at);
            if (message->nlmsg_type == NLMSG_DONE || message->nlmsg_type == NLMSG_ERROR)
                return *(const int *)(message + 1);
            examine(message, search);
            at += (int)NLMSG_ALIGN(message->nlmsg_len);
        }
    }
    return length;
}

static void examine_internet(const struct nlmsghdr *message, Search *search)
{
    const struct inet_diag_msg *const found = (const void *)(message + 1);
    const struct in6_addr *const wanted = &search->endpoint->address;
    if (ntohs(found->id.idiag_sport) != search->endpoint->port)
        return;
    struct in6_addr bound = map_ipv4(found->id.idiag_src);
    if (found->idiag_family == AF_INET6)
        memcpy(&bound, found->id.idiag_src, sizeof bound);
    size_t size = 0;
    const uint8_t *const is_v6_only =
        find_attribute(message, sizeof *found, INET_DIAG_SKV6ONLY, &size);
    const bool takes_all_v6 = IN6_IS_ADDR_UNSPECIFIED(&bound);
    const bool takes_all_v4 = (IN6_IS_ADDR_V4MAPPED(&bound) && bound.s6_addr32[3] == 0) ||
                              (takes_all_v6 && !(is_v6_only && *is_v6_only));
    if (IN6_ARE_ADDR_EQUAL(&bound, wanted))
        consider(search, FIT_EXACT, found->idiag_inode);
    else if (IN6_IS_ADDR_V4MAPPED(wanted) ? takes_all_v4 : takes_all_v6)
        consider(search, FIT_ANY_ADDRESS, found->idiag_inode);
}

int internet_listener_owner(const Map *own, int protocol, const Endpoint *endpoint,
                            Owner *ret_owner)
{
    Search search = {.own = own, .endpoint = endpoint, .owner = OWNER_NOBODY};
    struct inet_diag_req_v2 request = {
        .sdiag_family = AF_INET6,
        .sdiag_protocol = (uint8_t)protocol,
        .idiag_states = protocol == IPPROTO_TCP ? 1U << TCP_LISTEN : ~0U,
        .id.idiag_sport = htons(endpoint->port),
    };
    int result = dump_sockets(&request, sizeof request, examine_internet, &search);
    request.sdiag_family = AF_INET;
    if (result == 0 && IN6_IS_ADDR_V4MAPPED(&endpoint->address))
        result = dump_sockets(&request, sizeof request, examine_internet, &search);
    *ret_owner = search.owner;
    return result;
}

static void examine_unix(const struct nlmsghdr *message, Search *search)
{
    const struct unix_diag_msg *const found = (const void *)(message + 1);
    const Endpoint *const endpoint = search->endpoint;
    size_t size = 0;
    bool matches = false;
    /* An accepted connection bears its listener's name. */
    if (found->udiag_type != SOCK_DGRAM && found->udiag_state == TCP_ESTABLISHED)
        return;
    if (endpoint->kind == ENDPOINT_ABSTRACT) {
        const char *const name = find_attribute(message, sizeof *found, UNIX_DIAG_NAME, &size);
        matches = name && size == endpoint->name_length + 1 && *name == '\0' &&
                  memcmp(name + 1, endpoint->name, size - 1) == 0;
    } else {
        const struct unix_diag_vfs *const file =
            find_attribute(message, sizeof *found, UNIX_DIAG_VFS, &size);
        const dev_t device = search->file->st_dev;
        matches = file && file->udiag_vfs_ino == (uint32_t)search->file->st_ino &&
                  file->udiag_vfs_dev == (major(device) << KERNEL_MINOR_BITS | minor(device));
    }
    consider(search, matches ? FIT_EXACT : FIT_NONE, found->udiag_ino);
}

int unix_listener_owner(const Map *own, const Endpoint *endpoint, const struct stat *file,
                        Owner *ret_owner)
{
    Search search = {.own = own, .endpoint = endpoint, .file = file, .owner = OWNER_NOBODY};
    const struct unix_diag_req request = {
        .sdiag_family = AF_UNIX,
        .udiag_states = ~0U,
        .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_VFS,
    };
    const int result = dump_sockets(&request, sizeof request, examine_unix, &search);
    *ret_owner = search.owner;
    return result;
}
