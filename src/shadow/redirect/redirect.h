/* The shadow that needs no namespace: each call is pointed at a private tree, or at the host. */
#pragma once

#include "shadow/kind.h"
#include "shadow/redirect/upper.h"

typedef struct {
    Shadow shadow;
    Upper upper;
    const MountTable *mounts;
    Map socket_names; /* from the name that the kernel was given to the one that the run gave */
} Redirect;

extern const ShadowKind redirect_shadow;

/* The host's mount that shows a path, or NULL. */
const Mount *redirect_mount_of(const Redirect *redirect, const char *path);

/* Whether the path is one that can be shadowed at all: not in /proc, /sys or the like. */
bool redirect_covers(const Redirect *redirect, const char *path);

/* The steps of redirecting a call that is about to run. Each may answer it instead. */
void redirect_paths(Redirect *redirect, Call *call);
void redirect_exec(Redirect *redirect, Call *call);
void redirect_socket(Redirect *redirect, Call *call);
void redirect_inspection(Redirect *redirect, Call *call);

void refuse_to_imitate(Call *call, const char *reason);
