/* System V IPC and POSIX message queues. The row's `subject` is the key, id or name. */
#include "syscall/decode.h"

#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>

enum {
    MULTIPLEXED_SHMAT = 21,
    NEW_LAYOUT_FLAG = 0x100
};

static const char *const family_names[] = {
    [FAMILY_SHM] = "shm", [FAMILY_SEM] = "sem", [FAMILY_MSG] = "msg"};

static char *object_name(const Call *call, long id)
{
    return format_text("%s %ld", family_names[call->syscall->family], id);
}

static bool is_confined(const Call *call)
{
    return resources_confine(call->resources, call->tracee.tid, NAMESPACE_IPC);
}

static int look_up_key(IpcFamily family, key_t key)
{
    if (family == FAMILY_SHM)
        return shmget(key, 0, 0);
    return family == FAMILY_SEM ? semget(key, 0, 0) : msgget(key, 0);
}

/* Returns a negative errno if there is no such object, or none that we may see. */
static int inspect(IpcFamily family, int id)
{
    struct shmid_ds memory;
    struct msqid_ds queue;
    if (family == FAMILY_SHM)
        return or_errno(shmctl(id, IPC_STAT, &memory));
    return or_errno(family == FAMILY_SEM ? semctl(id, 0, GETVAL) : msgctl(id, IPC_STAT, &queue));
}

static void settle_get(Call *call, long id)
{
    IpcObject *const object = NEW(IpcObject);
    object->kind = call->syscall->family;
    object->family = family_names[object->kind];
    object->id = (int)id;
    object->maker = call->maker;
    object->is_private = call_int(call, call->syscall->subject) == IPC_PRIVATE;
    AUTO_FREE char *name = object_name(call, id);
    free(map_put(&call->resources->ipc_objects, text_key(name), object));
}

void decode_ipc_get(Call *call)
{
    const key_t key = call_int(call, call->syscall->subject);
    if (is_confined(call))
        return;
    const bool is_new =
        key == IPC_PRIVATE || ((call_int(call, call->syscall->flags) & IPC_CREAT) &&
                               look_up_key(call->syscall->family, key) < 0 && errno == ENOENT);
    if (!is_new)
        return;
    /* A key is a name that a real service may want; a private object is like a temp file. */
    call_add_system_effect(call, call->syscall->name, NAMESPACE_NONE)->owner =
        key == IPC_PRIVATE ? OWNER_RUN : OWNER_OUTSIDE;
    call->settle = settle_get;
}

void decode_ipc_use(Call *call)
{
    const int id = call_int(call, call->syscall->subject);
    AUTO_FREE char *name = object_name(call, id);
    if (map_contains(&call->resources->ipc_objects, text_key(name)) || is_confined(call))
        return;
    call_add_system_effect(call, call->syscall->name, NAMESPACE_NONE)->detail = take_text(&name);
    if (inspect(call->syscall->family, id) == -EINVAL)
        call->refusal = EINVAL;
}

void decode_shmat(Call *call)
{
    if (!(call_int(call, ARG(2)) & SHM_RDONLY))
        decode_ipc_use(call);
}

/* `flags` is the command. */
void decode_ipc_control(Call *call)
{
    const int command = call_int(call, call->syscall->flags) & ~NEW_LAYOUT_FLAG;
    const bool sets_values =
        call->syscall->family == FAMILY_SEM && (command == SETVAL || command == SETALL);
    if (command == IPC_RMID || command == IPC_SET || sets_values)
        decode_ipc_use(call);
}

void decode_ipc_multiplexer(Call *call)
{
    static const char *const names[] = {
        [1] = "semop",   [2] = "semget",  [3] = "semctl",  [4] = "semop",
        [11] = "msgsnd", [12] = "msgrcv", [13] = "msgget", [14] = "msgctl",
        [21] = "shmat",  [23] = "shmget", [24] = "shmctl",
    };
    const size_t which = call_word(call, ARG(0)) & UINT16_MAX;
    if (which >= COUNT_OF(names) || !names[which])
        return;
    const bool is_attach = which == MULTIPLEXED_SHMAT;
    const uint64_t arguments[ARGUMENT_COUNT] = {call_word(call, ARG(1)), call_word(call, ARG(2)),
                                                call_word(call, is_attach ? ARG(2) : ARG(3))};
    call_redecode(call, names[which], arguments);
}

static void settle_queue(Call *call, long result)
{
    (void)result;
    map_put(&call->resources->ipc_objects, text_key(call->effects[0].detail), NULL);
}

/* mq_open and mq_unlink. Even a queue that is opened only to read loses its messages. */
void decode_queue(Call *call)
{
    AUTO_FREE char *name = call_read_path(call, call_word(call, call->syscall->subject));
    if (!name)
        return;
    Effect *const effect = call_add_system_effect(call, call->syscall->name, NAMESPACE_IPC);
    effect->detail = format_text("queue /%s", name);
    if (map_contains(&call->resources->ipc_objects, text_key(effect->detail)))
        effect->owner = OWNER_RUN;
    else if (effect->owner != OWNER_RUN && (call_int(call, call->syscall->flags) & O_EXCL))
        call->settle = settle_queue;
}
