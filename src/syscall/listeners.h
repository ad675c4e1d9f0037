/* Who would receive what is sent to an address on this machine, by the identity of the socket. */
#pragma once

#include "base/map.h"
#include "model/effect.h"
#include "syscall/endpoint.h"

/*
 * Both ask the kernel's sock_diag, and return a negative errno if it will not say. `own` holds the
 * inode numbers of the run's sockets. If any possible receiver is foreign, the owner is outside.
 */
int internet_listener_owner(const Map *own, int protocol, const Endpoint *endpoint,
                            Owner *ret_owner);

/* `file` is the socket file of a path, and unused for an abstract name. */
int unix_listener_owner(const Map *own, const Endpoint *endpoint, const struct stat *file,
                        Owner *ret_owner);
