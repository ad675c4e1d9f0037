/* Sending to an address, or through a socket that was connected without being judged. */
#include "syscall/decode.h"

#include "syscall/dns.h"
#include "syscall/socket.h"
#include "tracee/memory.h"

#include <limits.h>
#include <linux/aio_abi.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/genetlink.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/sock_diag.h>
#include <sys/param.h>

/* A msghdr, as pointer-sized words. An mmsghdr has one more. */
enum {
    NAME,
    NAME_SIZE,
    VECTOR,
    VECTOR_SIZE,
    CONTROL,
    CONTROL_SIZE,
    MESSAGE_FLAGS,
    HEADER_WORDS
};

enum {
    COLUMN_PROTOCOL = 1,
    COLUMN_INODE = 9,
    ROUTE_VERB_MASK = 3,
    ROUTE_VERB_GET = 2
};

/* The start of what is being sent, in the tracee's memory. */
typedef struct {
    uint64_t address;
    uint64_t size;
} Payload;

typedef struct {
    uint64_t address; /* of the destination, or 0 */
    uint32_t address_size;
    Payload payload;
    int flags;
} Message;

/* Looks among the sockets of the host's network; -1 if it is in another. */
static int host_netlink_protocol(const Socket *socket)
{
    AUTO_BUFFER Buffer file = {0};
    AUTO_LIST StringList lines = {0};
    if (read_file_at(AT_FDCWD, "/proc/self/net/netlink", SIZE_MAX, &file) < 0)
        return NETLINK_ROUTE;
    list_add_split(&lines, buffer_text(&file), "\n");
    for (size_t i = 1; i < lines.count; i++) {
        AUTO_LIST StringList columns = {0};
        list_add_split(&columns, lines.items[i], " ");
        if (columns.count > COLUMN_INODE &&
            strtoull(columns.items[COLUMN_INODE], NULL, 10) == socket->inode)
            return (int)strtol(columns.items[COLUMN_PROTOCOL], NULL, 10);
    }
    return -1;
}

static bool is_netlink_change(int protocol, const struct nlmsghdr *message)
{
    const unsigned type = message->nlmsg_type;
    const bool is_dump = (message->nlmsg_flags & NLM_F_DUMP) == NLM_F_DUMP;
    if (type < NLMSG_MIN_TYPE)
        return false;
    switch (protocol) {
    case NETLINK_ROUTE:
        return (type & ROUTE_VERB_MASK) != ROUTE_VERB_GET;
    case NETLINK_SOCK_DIAG:
        return type == SOCK_DESTROY;
    case NETLINK_AUDIT: /* the rest are log lines, like syslog's */
        return type == AUDIT_SET || type == AUDIT_ADD_RULE || type == AUDIT_DEL_RULE;
    case NETLINK_GENERIC:
        return type != GENL_ID_CTRL && !is_dump;
    case NETLINK_NETFILTER: /* nftables changes come only in batches */
        return NFNL_SUBSYS_ID(type) != NFNL_SUBSYS_NFTABLES && !is_dump;
    default:
        return !is_dump;
    }
}

/* Netlink queries are harmless, unlike changes to the host's network. */
static void add_netlink_effect(Call *call, const Socket *socket, Payload payload)
{
    if (!call_has_capability(call, CAP_NET_ADMIN))
        return;
    /* A socket that has not sent or bound yet is in no list: then the process's network decides. */
    int protocol = host_netlink_protocol(socket);
    const bool is_confined =
        protocol < 0 && resources_confine(call->resources, call->tracee.tid, NAMESPACE_NET);
    if (protocol < 0) {
        AUTO_CLOSE int copy = proc_copy_descriptor(call->tracee.pid, socket->fd);
        socklen_t size = sizeof protocol;
        if (getsockopt(copy, SOL_SOCKET, SO_PROTOCOL, &protocol, &size) < 0)
            protocol = NETLINK_ROUTE;
    }
    struct nlmsghdr message;
    for (uint64_t at = 0; at + sizeof message <= payload.size;
         at += NLMSG_ALIGN(message.nlmsg_len)) {
        if (!call_read(call, payload.address + at, &message, sizeof message) ||
            message.nlmsg_len < sizeof message)
            return;
        if (is_netlink_change(protocol, &message)) {
            call_add_system_effect(call, "network", NAMESPACE_NONE)->owner =
                is_confined ? OWNER_RUN : OWNER_OUTSIDE;
            return;
        }
    }
}

static char *describe_query(const Call *call, Payload payload)
{
    uint8_t packet[512];
    const size_t size = MIN(payload.size, sizeof packet);
    return memory_read(call->tracee.tid, payload.address, packet, size) < 0
               ? NULL
               : dns_query_name(packet, size);
}

static bool find_destination(Call *call, const Socket *socket, const Message *message,
                             Endpoint *ret_endpoint)
{
    struct sockaddr_storage address = {0};
    if (message->address == 0 || message->address_size == 0) {
        const Endpoint *const peer = map_get(&call->resources->peers, NUMBER_KEY(socket->inode));
        if (peer)
            *ret_endpoint = *peer;
        return peer != NULL;
    }
    const size_t size = MIN(message->address_size, sizeof address);
    if (!call_read(call, message->address, &address, size))
        return false;
    /* IPv4 datagram sockets take an address that has no family. */
    if (address.ss_family == AF_UNSPEC && socket->kind != SOCKET_UNIX)
        address.ss_family = AF_INET;
    *ret_endpoint = endpoint_parse(&address, size);
    return true;
}

static void add_send(Call *call, const Socket *socket, const Message *message)
{
    Endpoint endpoint;
    if (socket->kind == SOCKET_NETLINK) {
        add_netlink_effect(call, socket, message->payload);
        return;
    }
    /* A TCP socket ignores the address, unless the send is what connects it. */
    if ((socket->kind == SOCKET_TCP && !(message->flags & MSG_FASTOPEN)) ||
        !find_destination(call, socket, message, &endpoint))
        return;
    Effect *const effect = socket_add_effect(
        call, socket->kind == SOCKET_TCP ? OP_CONNECT : OP_SEND, socket, &endpoint);
    if (effect && socket->kind == SOCKET_UDP && endpoint.port == DNS_PORT)
        effect->detail = describe_query(call, message->payload);
}

static bool read_first_piece(Call *call, uint64_t vector, uint64_t count, Payload *ret_payload)
{
    uint64_t piece[2] = {0};
    const bool is_read = count == 0 || call_read_words(call, vector, piece, COUNT_OF(piece));
    *ret_payload = (Payload){piece[0], piece[1]};
    return is_read;
}

/* The receiver of an intercepted socket could write to it unseen. */
static void check_passed_descriptors(Call *call, uint64_t control, uint64_t size)
{
    const size_t word = abi_word_size(call->raw.abi);
    const size_t header_size = word + 2 * sizeof(int);
    uint64_t length = 0;
    for (uint64_t at = 0; at + header_size <= size; at += roundup(length, word)) {
        int kind[2];
        if (!call_read_words(call, control + at, &length, 1) || length < header_size ||
            length > size - at || !call_read(call, control + at + word, kind, sizeof kind))
            return;
        for (uint64_t next = header_size;
             kind[0] == SOL_SOCKET && kind[1] == SCM_RIGHTS && next < length; next += sizeof(int)) {
            int fd = -1;
            Socket passed;
            if (!call_read(call, control + at + next, &fd, sizeof fd))
                return;
            if (socket_identify(call, fd, &passed) &&
                map_contains(&call->resources->must_intercept, NUMBER_KEY(passed.inode)))
                call_refuse_as_gap(call, GAP_UNSEEN_SOCKET, EACCES,
                                   "passing a socket that is connected to the outside was refused "
                                   "because writes to it could not be followed");
        }
    }
}

static void decode_messages(Call *call, size_t count, int flags)
{
    Socket socket;
    if (!socket_identify(call, call_int(call, ARG(0)), &socket))
        return;
    const size_t stride = (HEADER_WORDS + 1) * abi_word_size(call->raw.abi);
    for (size_t i = 0; i < count && call->kind == CALL_PLAIN; i++) {
        uint64_t header[HEADER_WORDS];
        if (!call_read_words(call, call_word(call, ARG(1)) + i * stride, header, HEADER_WORDS))
            return;
        Message message = {header[NAME], (uint32_t)header[NAME_SIZE], {0}, flags};
        if (read_first_piece(call, header[VECTOR], header[VECTOR_SIZE], &message.payload))
            add_send(call, &socket, &message);
        if (socket.kind == SOCKET_UNIX && map_count(&call->resources->must_intercept) > 0)
            check_passed_descriptors(call, header[CONTROL], header[CONTROL_SIZE]);
    }
}

void decode_sendmsg(Call *call)
{
    decode_messages(call, 1, call_int(call, ARG(2)));
}

void decode_sendmmsg(Call *call)
{
    decode_messages(call, MIN((uint32_t)call_int(call, ARG(2)), IOV_MAX), call_int(call, ARG(3)));
}

void decode_sendto(Call *call)
{
    const Message message = {
        call_word(call, ARG(4)),
        (uint32_t)call_int(call, ARG(5)),
        {call_word(call, ARG(1)), call_word(call, ARG(2))},
        call_int(call, ARG(3)),
    };
    Socket socket;
    if (socket_identify(call, call_int(call, ARG(0)), &socket))
        add_send(call, &socket, &message);
}

/* The descriptor was intercepted once; by now its number may stand for something else. */
static bool identify_intercepted(Call *call, int fd, Socket *ret_socket)
{
    return socket_identify(call, fd, ret_socket) &&
           map_contains(&call->resources->intercepted, NUMBER_KEY(ret_socket->inode));
}

void decode_write(Call *call)
{
    Socket socket;
    if (identify_intercepted(call, call_int(call, call->syscall->intercepted), &socket))
        add_send(call, &socket,
                 &(Message){.payload = {call_word(call, ARG(1)), call_word(call, ARG(2))}});
}

void decode_writev(Call *call)
{
    Socket socket;
    Message message = {0};
    if (identify_intercepted(call, call_int(call, call->syscall->intercepted), &socket) &&
        read_first_piece(call, call_word(call, ARG(1)), call_word(call, ARG(2)), &message.payload))
        add_send(call, &socket, &message);
}

void decode_io_submit(Call *call)
{
    const size_t word = abi_word_size(call->raw.abi);
    const int count = map_count(&call->resources->intercepted) > 0 ? call_int(call, ARG(1)) : 0;
    for (int i = 0; i < count && call->kind == CALL_PLAIN; i++) {
        uint64_t address = 0;
        struct iocb request;
        Socket socket;
        if (!call_read_words(call, call_word(call, ARG(2)) + (size_t)i * word, &address, 1) ||
            !call_read(call, address, &request, sizeof request))
            return;
        const bool is_vector = request.aio_lio_opcode == IOCB_CMD_PWRITEV;
        Message message = {.payload = {request.aio_buf, request.aio_nbytes}};
        if ((is_vector || request.aio_lio_opcode == IOCB_CMD_PWRITE) &&
            identify_intercepted(call, (int)request.aio_fildes, &socket) &&
            (!is_vector ||
             read_first_piece(call, request.aio_buf, request.aio_nbytes, &message.payload)))
            add_send(call, &socket, &message);
    }
}

void decode_splice(Call *call)
{
    Socket socket;
    if (!identify_intercepted(call, call_int(call, call->syscall->intercepted), &socket))
        return;
    if (socket.kind == SOCKET_NETLINK)
        call_refuse_as_gap(call, GAP_UNSEEN_SOCKET, EACCES,
                           "%s to a netlink socket was refused because its message cannot be read",
                           call->syscall->name);
    else
        add_send(call, &socket, &(Message){0});
}
