#include "syscall/socket.h"

#include "base/file.h"
#include "syscall/decode.h"
#include "syscall/predicted_error.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#ifndef SO_NETNS_COOKIE
#define SO_NETNS_COOKIE 71
#endif

enum {
    KERNEL_MINOR_BITS = 20
};

bool socket_identify(Call *call, int fd, Socket *ret_socket)
{
    static const struct {
        const char *protocols;
        SocketKind kind;
    } kinds[] = {
        {"TCP TCPv6 MPTCP MPTCPv6", SOCKET_TCP},
        {"UDP UDPv6", SOCKET_UDP},
        {"PING PINGv6 RAW RAWv6 UDP-Lite UDPLITEv6", SOCKET_IP},
        {"UNIX UNIX-STREAM", SOCKET_UNIX},
        {"NETLINK", SOCKET_NETLINK},
        {"ALG", SOCKET_INERT},
    };
    const ProcPath path = proc_descriptor_path(call->tracee.tid, fd);
    struct stat info;
    const int result = fd < 0 ? -ENOENT : or_errno(stat(path.text, &info));
    if (result == -ENOENT || !call_check_read(call, result) || !S_ISSOCK(info.st_mode))
        return false;
    char protocol[64] = "";
    getxattr(path.text, "system.sockprotoname", protocol, sizeof protocol - 1);
    *ret_socket = (Socket){fd, info.st_ino, SOCKET_OTHER};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (is_one_of(protocol, kinds[i].protocols))
            ret_socket->kind = kinds[i].kind;
    return true;
}

void socket_claim(Call *call, const Socket *socket)
{
    map_put(&call->resources->sockets, NUMBER_KEY(socket->inode), NULL);
}

static bool is_open_on(pid_t pid, int fd, ino_t socket)
{
    struct stat info;
    return stat(proc_descriptor_path(pid, fd).text, &info) == 0 && S_ISSOCK(info.st_mode) &&
           info.st_ino == socket;
}

/* Returns a descriptor other than `except` that is open on the socket, or -1. */
static int find_descriptor(pid_t pid, ino_t socket, int except)
{
    AUTO_LIST StringList names = {0};
    list_directory_at(AT_FDCWD, proc_path(pid, "fd").text, &names);
    for (size_t i = 0; i < names.count; i++) {
        const int fd = (int)strtol(names.items[i], NULL, 10);
        if (fd != except && is_open_on(pid, fd, socket))
            return fd;
    }
    return -1;
}

void socket_note_sharers(Call *call, const Socket *socket, const char *target)
{
    PidList all;
    proc_list(&all);
    for (size_t i = 0; i < all.count; i++) {
        const pid_t pid = all.pids[i];
        const int fd = pid != call->tracee.pid && resources_had_pid(call->resources, pid)
                           ? find_descriptor(pid, socket->inode, -1)
                           : -1;
        if (fd < 0)
            continue;
        SharedSocket *const shared = allocate_zeroed(1, sizeof *shared + strlen(target) + 1);
        *shared = (SharedSocket){fd, socket->inode};
        memcpy(shared->target, target, strlen(target) + 1);
        free(map_put(&call->resources->shared_sockets, NUMBER_KEY(pid), shared));
    }
    free(all.pids);
}

void socket_recheck_sharer(RunResources *resources, pid_t pid)
{
    const SharedSocket *const shared = map_get(&resources->shared_sockets, NUMBER_KEY(pid));
    if (shared && !is_open_on(pid, shared->fd, shared->inode))
        free(map_remove(&resources->shared_sockets, NUMBER_KEY(pid)));
}

void socket_intercept_writes(Call *call, const Socket *socket, bool is_required)
{
    map_put(&call->resources->intercepted, NUMBER_KEY(socket->inode), NULL);
    if (is_required)
        map_put(&call->resources->must_intercept, NUMBER_KEY(socket->inode), NULL);
    call->descriptor_to_intercept = socket->fd;
    call->may_skip_interception = !is_required;
}

bool socket_is_duplicated(pid_t tid, int fd)
{
    struct stat info;
    return stat(proc_descriptor_path(tid, fd).text, &info) == 0 &&
           find_descriptor(tid, info.st_ino, fd) >= 0;
}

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

/*
 * This and unix_listener_owner ask the kernel's sock_diag, and return a negative errno if it will
 * not say. `own` holds the inode numbers of the run's sockets. If any possible receiver is foreign,
 * the owner is outside.
 */
static int internet_listener_owner(const Map *own, int protocol, const Endpoint *endpoint,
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

/* `file` is the socket file of a path, and unused for an abstract name. */
static int unix_listener_owner(const Map *own, const Endpoint *endpoint, const struct stat *file,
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

/* With the time of birth, since inode numbers are used again. */
static char *file_identity(const Place *place)
{
    struct statx x = {0};
    statx(place->directory, place->name, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW,
          STATX_INO | STATX_BTIME, &x);
    return format_text("%u:%u %llu %lld.%u", x.stx_dev_major, x.stx_dev_minor, x.stx_ino,
                       x.stx_btime.tv_sec, x.stx_btime.tv_nsec);
}

void socket_settle_bind(Call *call, long result)
{
    (void)result;
    const Effect *const effect = &call->effects[0];
    if (effect->kind == TARGET_FILE) {
        AUTO_FREE char *identity = file_identity(&effect->place);
        map_put(&call->resources->socket_files, text_key(identity), NULL);
    }
    map_put(&call->resources->addresses, text_key(effect->target), NULL);
}

/* Nobody is at a Unix socket's address here, but a workstation may have an agent or a daemon. */
static void note_unix_owner(Call *call, Effect *effect, bool is_vacant, int error)
{
    if (effect->owner == OWNER_RUN)
        map_put(&call->resources->addresses, text_key(effect->target), NULL);
    if (!is_vacant || map_contains(&call->resources->addresses, text_key(effect->target)))
        return;
    effect->owner = OWNER_OUTSIDE;
    effect->has_no_victim = true;
    call->refusal = error;
}

/* The kernel draws five hex digits for a socket that has no name. No service is known by such. */
static bool is_autobound(const Endpoint *endpoint)
{
    return endpoint->name_length == 5 && strspn(endpoint->name, "0123456789abcdef") == 5;
}

static uint64_t network_cookie(int fd)
{
    uint64_t cookie = 0;
    socklen_t size = sizeof cookie;
    getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &size);
    return cookie;
}

/* A socket stays in the network in which it was made, wherever its process goes. */
static bool is_in_own_network(const Call *call, const Socket *theirs)
{
    if (!resources_confine(call->resources, call->tracee.tid, NAMESPACE_NET))
        return false;
    AUTO_CLOSE int copy = proc_copy_descriptor(call->tracee.pid, theirs->fd);
    AUTO_CLOSE int ours = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return network_cookie(copy) == 0 || network_cookie(copy) != network_cookie(ours);
}

static Effect *add_path_effect(Call *call, Op op, const Endpoint *endpoint)
{
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (!call_resolve(
            call, &(Lookup){.directory = AT_FDCWD, .path = endpoint->name, .last = LAST_FOLLOWED},
            &place))
        return NULL;
    /* A file whose socket we cannot see may be served from another network namespace. */
    Owner owner = OWNER_NOBODY;
    if (place_is(&place, S_IFSOCK)) {
        AUTO_FREE char *identity = file_identity(&place);
        if (map_contains(&call->resources->socket_files, text_key(identity)))
            owner = OWNER_RUN;
        else if (unix_listener_owner(&call->resources->sockets, endpoint, &place.info, &owner) <
                     0 ||
                 owner == OWNER_NOBODY)
            owner = OWNER_OUTSIDE;
    }
    if (owner == OWNER_OUTSIDE && permission_to_access(call, &place, W_OK) == EACCES)
        call->refusal = EACCES;
    Effect *const effect =
        call_add_effect(call, op, TARGET_SOCKET, format_text("unix:%s", place.path));
    effect->as_written = copy_text(endpoint->name);
    effect->owner = owner;
    note_unix_owner(call, effect, place.error == ENOENT && !place.is_private, ENOENT);
    return effect;
}

static int find_owner(const Call *call, const Socket *socket, const Endpoint *endpoint,
                      Owner *ret_owner)
{
    const Map *const own = &call->resources->sockets;
    *ret_owner = OWNER_OUTSIDE;
    if (endpoint->kind == ENDPOINT_OTHER)
        return 0;
    if (is_in_own_network(call, socket)) {
        *ret_owner = OWNER_RUN;
        return 0;
    }
    /* In a foreign network that it was let into, our view of the listeners says nothing. */
    if (namespace_of(call->tracee.tid, NAMESPACE_NET) !=
        call->resources->host_namespaces[NAMESPACE_NET])
        return 0;
    if (endpoint->kind == ENDPOINT_ABSTRACT)
        return unix_listener_owner(own, endpoint, NULL, ret_owner);
    if (socket->kind == SOCKET_OTHER || !endpoint_is_local(endpoint))
        return 0;
    if (socket->kind != SOCKET_IP)
        return internet_listener_owner(own, socket->kind == SOCKET_TCP ? IPPROTO_TCP : IPPROTO_UDP,
                                       endpoint, ret_owner);
    *ret_owner = endpoint->port == 0 ? OWNER_NOBODY : OWNER_OUTSIDE;
    return 0;
}

Effect *socket_add_effect(Call *call, Op op, const Socket *socket, const Endpoint *endpoint)
{
    const bool is_unix_address =
        endpoint->kind == ENDPOINT_PATH || endpoint->kind == ENDPOINT_ABSTRACT;
    if (endpoint->kind == ENDPOINT_NONE || socket->kind == SOCKET_INERT ||
        is_unix_address != (socket->kind == SOCKET_UNIX))
        return NULL;
    socket_claim(call, socket);
    if (endpoint->kind == ENDPOINT_PATH)
        return add_path_effect(call, op, endpoint);

    const char *const scheme = socket->kind == SOCKET_TCP   ? "tcp"
                               : socket->kind == SOCKET_UDP ? "udp"
                                                            : "ip";
    Effect *const effect =
        call_add_effect(call, op, TARGET_SOCKET, endpoint_target(endpoint, scheme));
    const int result = find_owner(call, socket, endpoint, &effect->owner);
    if (result < 0)
        call_refuse_as_gap(
            call, GAP_UNSEEN_SOCKET, EACCES,
            "%s was refused because the kernel does not say who listens there: sock_diag: %s",
            effect->target, strerror(-result));
    else if (endpoint->kind == ENDPOINT_ABSTRACT)
        note_unix_owner(call, effect, effect->owner == OWNER_NOBODY && !is_autobound(endpoint),
                        ECONNREFUSED);
    else if (effect->owner == OWNER_NOBODY &&
             map_contains(&call->resources->forwarded_ports, text_key(effect->target)))
        effect->owner = OWNER_OUTSIDE;
    return result < 0 ? NULL : effect;
}

Endpoint socket_name(int fd, bool is_peer)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    const int result = is_peer ? getpeername(fd, (struct sockaddr *)&address, &size)
                               : getsockname(fd, (struct sockaddr *)&address, &size);
    return endpoint_parse(&address, result < 0 ? 0 : size);
}

bool socket_undo_forwarded_connect(Call *call, long result)
{
    const Effect *const effect = &call->effects[0];
    if (effect->op != OP_CONNECT || effect->owner != OWNER_NOBODY ||
        !after_prefix(effect->target, "tcp:") || (result < 0 && result != -EINPROGRESS))
        return false;
    AUTO_CLOSE int copy = proc_copy_descriptor(call->tracee.pid, call_int(call, ARG(0)));
    const Endpoint peer = socket_name(copy, true);
    Owner owner = OWNER_NOBODY;
    /* The run's own server may have come up meanwhile, and a socket can even meet itself. */
    if (peer.kind != ENDPOINT_INTERNET || peer.port == socket_name(copy, false).port ||
        map_contains(&call->resources->addresses, NUMBER_KEY(peer.port)) ||
        internet_listener_owner(&call->resources->sockets, IPPROTO_TCP, &peer, &owner) < 0 ||
        owner == OWNER_RUN)
        return false;
    map_put(&call->resources->forwarded_ports, text_key(effect->target), NULL);
    return connect(copy, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr)) == 0;
}
