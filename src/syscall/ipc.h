/* System V objects that the run made. Nothing but a call removes them, so they can outlive it. */
#pragma once

#include "syscall/row.h"

typedef struct {
    IpcFamily kind;
    const char *family; /* its name: "shm", "sem" or "msg" */
    int id;
    uint32_t maker;  /* see `Call.maker` */
    bool is_private; /* made with IPC_PRIVATE, which needs no permission */
} IpcObject;

/* Removes the object if it is still there, and says whether it was. */
bool ipc_remove_leftover(const IpcObject *object);
