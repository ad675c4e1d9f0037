/* A tracee's socket, and the effect of reaching an address through it. */
#pragma once

#include "syscall/call.h"
#include "syscall/endpoint.h"

typedef enum {
    SOCKET_TCP,
    SOCKET_UDP,
    SOCKET_IP, /* ping and raw sockets */
    SOCKET_UNIX,
    SOCKET_NETLINK,
    SOCKET_INERT, /* it reaches nobody, like the kernel's cipher sockets */
    SOCKET_OTHER,
} SocketKind;

typedef struct {
    int fd;
    ino_t inode;
    SocketKind kind;
} Socket;

/* Returns false if the descriptor is no socket, or if that answered the call. */
bool socket_identify(Call *call, int fd, Socket *ret_socket);

/* From now on the socket is the run's own, should anything be sent to it. */
void socket_claim(Call *call, const Socket *socket);

/* Asks that plain writes to the socket stop; unless required, only if that costs no privilege. */
void socket_intercept_writes(Call *call, const Socket *socket, bool is_required);

/* The address of one of our own sockets, or of its peer. Its family is AF_UNSPEC on failure. */
Endpoint socket_name(int fd, bool is_peer);

bool socket_is_duplicated(pid_t tid, int fd);

/* Notes the run's other processes that hold the socket, in which its writes do not stop. */
void socket_note_sharers(Call *call, const Socket *socket, const char *target);

/* After an exec, which closes most descriptors. */
void socket_recheck_sharer(RunResources *resources, pid_t pid);

/*
 * After a connect to a local port with no listener. If somebody answered all the same, a firewall
 * forwards that port: this drops the connection, and the call is to be made and judged again.
 */
bool socket_undo_forwarded_connect(Call *call, long result);

/* After a bind: its address and any socket file are the run's own, even once they are vacant. */
void socket_settle_bind(Call *call, long result);

/* Adds the effect of a connect or a send to `endpoint`. Returns NULL if it has none. */
Effect *socket_add_effect(Call *call, Op op, const Socket *socket, const Endpoint *endpoint);
