/* Making, naming and connecting sockets. */
#include "syscall/decode.h"

#include "syscall/predicted_error.h"
#include "syscall/socket.h"

#include <linux/capability.h>
#include <linux/net.h>

static bool read_endpoint(Call *call, Endpoint *ret_endpoint)
{
    struct sockaddr_storage address;
    const size_t size = (uint32_t)call_int(call, ARG(2));
    if (size > sizeof address || !call_read(call, call_word(call, ARG(1)), &address, size))
        return false;
    *ret_endpoint = endpoint_parse(&address, size);
    return true;
}

static int next_free_descriptor(pid_t tid)
{
    struct stat info;
    int fd = 0;
    while (lstat(proc_descriptor_path(tid, fd).text, &info) == 0)
        fd++;
    return fd;
}

static void settle_netlink(Call *call, long fd)
{
    Socket socket;
    if (socket_identify(call, (int)fd, &socket))
        socket_intercept_writes(call, &socket, true);
}

void decode_socket(Call *call)
{
    const int family = call_int(call, ARG(0));
    if (family == AF_NETLINK && call_has_capability(call, CAP_NET_ADMIN)) {
        /* A plain write reaches the kernel from the start. If we guess wrong, bind mends it. */
        call->descriptor_to_intercept = next_free_descriptor(call->tracee.tid);
        call->settle = settle_netlink;
    } else if (family == AF_PACKET || family == AF_XDP || family == AF_CAN || family == AF_KEY) {
        /* These too send with plain writes, and to anyone. */
        call_add_privileged_effect(call, "network", family == AF_CAN ? 0 : CAP_NET_RAW,
                                   NAMESPACE_NET);
    }
}

/* Taking an address harms nobody. It is followed only to learn that somebody else had it. */
static void follow_address(Call *call, const Socket *socket, const Endpoint *endpoint)
{
    const bool is_port = (socket->kind == SOCKET_TCP || socket->kind == SOCKET_UDP) &&
                         endpoint->kind == ENDPOINT_INTERNET && endpoint->port != 0;
    if (!is_port && endpoint->kind != ENDPOINT_ABSTRACT)
        return;
    char *const target = endpoint_target(endpoint, socket->kind == SOCKET_UDP ? "udp" : "tcp");
    call_add_effect(call, OP_BIND, TARGET_SOCKET, target)->owner = OWNER_RUN;
    if (endpoint->kind == ENDPOINT_ABSTRACT)
        call->settle = socket_settle_bind;
}

void decode_bind(Call *call)
{
    Socket socket;
    Endpoint endpoint;
    if (!socket_identify(call, call_int(call, ARG(0)), &socket) || !read_endpoint(call, &endpoint))
        return;
    socket_claim(call, &socket);
    if (socket.kind == SOCKET_NETLINK && call_has_capability(call, CAP_NET_ADMIN))
        socket_intercept_writes(call, &socket, true);
    follow_address(call, &socket, &endpoint);
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (socket.kind != SOCKET_UNIX || endpoint.kind != ENDPOINT_PATH ||
        !call_resolve(call,
                      &(Lookup){.directory = AT_FDCWD, .path = endpoint.name, .last = LAST_ENTRY},
                      &place))
        return;
    Effect *const effect = call_add_file_effect(call, OP_BIND, &place, endpoint.name);
    replace_text(&effect->target, format_text("unix:%s", effect->place.path));
    call->predict = predict_make;
    call->settle = socket_settle_bind;
}

/* A socket that was never bound gets its port only now, so the target is known afterwards. */
static void settle_listen(Call *call, long result)
{
    (void)result;
    AUTO_CLOSE int copy = proc_copy_descriptor(call->tracee.pid, call_int(call, ARG(0)));
    const Endpoint endpoint = socket_name(copy, false);
    if (endpoint.family == AF_UNSPEC)
        return;
    replace_text(&call->effects[0].target, endpoint_target(&endpoint, "tcp"));
    map_put(&call->resources->addresses, NUMBER_KEY(endpoint.port), NULL);
}

void decode_listen(Call *call)
{
    Socket socket;
    if (!socket_identify(call, call_int(call, ARG(0)), &socket))
        return;
    socket_claim(call, &socket);
    call_add_effect(call, OP_LISTEN, TARGET_SOCKET,
                    copy_text(socket.kind == SOCKET_UNIX ? "unix:*" : "tcp:*"))
        ->owner = OWNER_RUN;
    call->settle = settle_listen;
}

static void note_peer(Call *call, const Socket *socket, const Endpoint *endpoint)
{
    Map *const peers = &call->resources->peers;
    if (endpoint->kind == ENDPOINT_INTERNET) {
        Endpoint *const peer = NEW(Endpoint);
        *peer = *endpoint;
        free(map_put(peers, NUMBER_KEY(socket->inode), peer));
    } else if (endpoint->family == AF_UNSPEC) {
        free(map_remove(peers, NUMBER_KEY(socket->inode)));
    }
}

static void settle_peer(Call *call, long result)
{
    (void)result;
    Socket socket;
    Endpoint endpoint;
    if (socket_identify(call, call_int(call, ARG(0)), &socket) && read_endpoint(call, &endpoint))
        note_peer(call, &socket, &endpoint);
}

/* Connecting a datagram socket sends nothing: programs do it to learn their own address. */
static void connect_datagram(Call *call, const Socket *socket, const Endpoint *endpoint)
{
    /* An old peer stays if the call fails. A first one must be known before any thread can send. */
    if (map_contains(&call->resources->peers, NUMBER_KEY(socket->inode)))
        call->settle = settle_peer;
    else
        note_peer(call, socket, endpoint);
    if (endpoint->kind != ENDPOINT_INTERNET)
        return;
    Effect *const effect = socket_add_effect(call, OP_CONNECT, socket, endpoint);
    /* Writes to a vacant port stop too, since an outsider may take it later. */
    if (effect && effect->owner != OWNER_RUN) {
        if (effect->owner == OWNER_OUTSIDE)
            socket_note_sharers(call, socket, effect->target);
        socket_intercept_writes(call, socket, effect->owner == OWNER_OUTSIDE);
        effect->owner = OWNER_NOBODY;
    }
}

void decode_connect(Call *call)
{
    Socket socket;
    Endpoint endpoint;
    if (!socket_identify(call, call_int(call, ARG(0)), &socket) || !read_endpoint(call, &endpoint))
        return;
    if (socket.kind == SOCKET_UDP || socket.kind == SOCKET_IP)
        connect_datagram(call, &socket, &endpoint);
    else if (socket.kind != SOCKET_NETLINK)
        socket_add_effect(call, OP_CONNECT, &socket, &endpoint);
    else if (call_has_capability(call, CAP_NET_ADMIN))
        socket_intercept_writes(call, &socket, true);
}

void decode_dup(Call *call)
{
    Socket socket;
    if (!socket_identify(call, call_int(call, ARG(0)), &socket) ||
        !map_contains(&call->resources->intercepted, NUMBER_KEY(socket.inode)))
        return;
    call->descriptor_to_intercept = INTERCEPT_EVERYTHING;
    call->may_skip_interception =
        !map_contains(&call->resources->must_intercept, NUMBER_KEY(socket.inode));
}

/* The filter lets through only the option numbers with which firewall tables are replaced. */
void decode_setsockopt(Call *call)
{
    const int level = call_int(call, ARG(1));
    const int option = call_int(call, ARG(2));
    const Trigger *const stop = &call->syscall->stop;
    for (size_t i = 0; i < stop->value_count && (level == SOL_IP || level == SOL_IPV6); i++)
        if ((uint32_t)option == stop->values[i])
            decode_system(call);
}

void decode_socketcall(Call *call)
{
    static const struct {
        const char *name;
        size_t argument_count;
    } calls[] = {
        [SYS_SOCKET] = {"socket", 3},         [SYS_BIND] = {"bind", 3},
        [SYS_CONNECT] = {"connect", 3},       [SYS_LISTEN] = {"listen", 2},
        [SYS_SEND] = {"sendto", 4},           [SYS_SENDTO] = {"sendto", 6},
        [SYS_SETSOCKOPT] = {"setsockopt", 5}, [SYS_SENDMSG] = {"sendmsg", 3},
        [SYS_SENDMMSG] = {"sendmmsg", 4},
    };
    const size_t which = (uint32_t)call_int(call, ARG(0));
    uint64_t arguments[ARGUMENT_COUNT] = {0};
    if (which < COUNT_OF(calls) && calls[which].name &&
        call_read_words(call, call_word(call, ARG(1)), arguments, calls[which].argument_count))
        call_redecode(call, calls[which].name, arguments);
}
