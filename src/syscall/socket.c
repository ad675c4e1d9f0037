#include "syscall/socket.h"

#include "syscall/decode.h"
#include "syscall/listeners.h"
#include "syscall/permission.h"

#include <sys/xattr.h>
#include <unistd.h>

#ifndef SO_NETNS_COOKIE
#define SO_NETNS_COOKIE 71
#endif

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
    map_put(&call->holdings->sockets, NUMBER_KEY(socket->inode), NULL);
}

static bool has_second_descriptor(pid_t tid, const Socket *socket)
{
    AUTO_LIST StringList names = {0};
    list_directory_at(AT_FDCWD, proc_path(tid, "fd").text, &names);
    for (size_t i = 0; i < names.count; i++) {
        const int fd = (int)strtol(names.items[i], NULL, 10);
        struct stat info;
        if (fd != socket->fd && stat(proc_descriptor_path(tid, fd).text, &info) == 0 &&
            S_ISSOCK(info.st_mode) && info.st_ino == socket->inode)
            return true;
    }
    return false;
}

void socket_watch(Call *call, const Socket *socket)
{
    map_put(&call->holdings->watched, NUMBER_KEY(socket->inode), NULL);
    call->descriptor_to_watch =
        has_second_descriptor(call->tracee.tid, socket) ? WATCH_EVERYTHING : socket->fd;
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

void socket_claim_file(Holdings *holdings, const Place *place)
{
    AUTO_FREE char *identity = file_identity(place);
    map_put(&holdings->socket_files, text_key(identity), NULL);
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
    if (!holdings_confine(call->holdings, call->tracee.tid, NAMESPACE_NET))
        return false;
    AUTO_CLOSE int copy = proc_copy_descriptor(call->tracee.pid, theirs->fd);
    AUTO_CLOSE int ours = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return network_cookie(copy) == 0 || network_cookie(copy) != network_cookie(ours);
}

static Effect *add_path_effect(Call *call, Op op, const Endpoint *endpoint)
{
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (!call_resolve(call, &(Lookup){AT_FDCWD, endpoint->name, LAST_FOLLOWED, 0}, &place))
        return NULL;
    /* A file whose socket we cannot see may be served from another network namespace. */
    Owner owner = OWNER_NOBODY;
    if (place_is(&place, S_IFSOCK)) {
        AUTO_FREE char *identity = file_identity(&place);
        if (map_contains(&call->holdings->socket_files, text_key(identity)))
            owner = OWNER_RUN;
        else if (unix_listener_owner(&call->holdings->sockets, endpoint, &place.info, &owner) < 0 ||
                 owner == OWNER_NOBODY)
            owner = OWNER_OUTSIDE;
    }
    if (owner == OWNER_OUTSIDE && permission_to_access(call, &place, W_OK) == EACCES)
        call->refusal = EACCES;
    Effect *const effect =
        call_add_effect(call, op, TARGET_SOCKET, format_text("unix:%s", place.path));
    effect->as_written = copy_text(endpoint->name);
    effect->owner = owner;
    return effect;
}

static int find_owner(const Call *call, const Socket *socket, const Endpoint *endpoint,
                      Owner *ret_owner)
{
    const Map *const own = &call->holdings->sockets;
    *ret_owner = OWNER_OUTSIDE;
    if (endpoint->kind == ENDPOINT_OTHER)
        return 0;
    if (is_in_own_network(call, socket)) {
        *ret_owner = OWNER_RUN;
        return 0;
    }
    /* In a foreign network that it was let into, our view of the listeners says nothing. */
    if (namespace_of(call->tracee.tid, NAMESPACE_NET) !=
        call->holdings->host_namespaces[NAMESPACE_NET])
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
        call_lose_sight(
            call, GAP_UNSEEN_SOCKET, EACCES,
            "%s was refused because the kernel does not say who listens there: sock_diag: %s",
            effect->target, strerror(-result));
    return result < 0 ? NULL : effect;
}
