/* Telling netlink queries, which are harmless, from changes to the host's network. */
#include "syscall/socket.h"

#include "syscall/decode.h"

#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/genetlink.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/sock_diag.h>

enum {
    COLUMN_PROTOCOL = 1,
    COLUMN_INODE = 9,
    ROUTE_VERB_MASK = 3,
    ROUTE_VERB_GET = 2
};

bool netlink_is_privileged(const Call *call)
{
    return call_has_capability(call, CAP_NET_ADMIN);
}

/* Looks among the sockets of the host's network; -1 if it is in another. */
static int host_protocol_of(const Socket *socket)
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

static bool is_change(int protocol, const struct nlmsghdr *message)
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

void netlink_add_effect(Call *call, const Socket *socket, Payload payload)
{
    if (!netlink_is_privileged(call))
        return;
    /* A socket that has not sent or bound yet is in no list: then the process's network decides. */
    int protocol = host_protocol_of(socket);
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
        if (is_change(protocol, &message)) {
            call_add_system_effect(call, "network", NAMESPACE_NONE)->owner =
                is_confined ? OWNER_RUN : OWNER_OUTSIDE;
            return;
        }
    }
}
