/* System V IPC and POSIX message queues. The row's `subject` is the key, id or name. */
#include "syscall/decode.h"

#include "base/text.h"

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

/* In a namespace that the caller has joined, keys and ids mean other objects than they do to us. */
static bool shares_our_objects(const Call *call)
{
    return namespace_of(call->tracee.tid, NAMESPACE_IPC) ==
           call->resources->host_namespaces[NAMESPACE_IPC];
}

/* Another process of the run can find a new object before we see the end of the call. */
static bool is_being_made(const Call *call, const char *name)
{
    for (const MapEntry *each = map_first(&call->resources->ipc_underway); each;
         each = map_next(each))
        if (same_text(map_value(each), name))
            return true;
    return false;
}

/* Like a temp file, an object is the run's own if the run makes it; run/leftovers.c sees to it. */
static void claim(Call *call, const char *name, void (*settle)(Call *call, long result))
{
    call->effects[0].owner = OWNER_RUN;
    call->settle = settle;
    call->makes_ipc_object = true;
    map_put(&call->resources->ipc_underway, NUMBER_KEY((uintptr_t)call), copy_text(name));
}

static IpcObject *add_object(const Call *call, IpcFamily kind, const char *name)
{
    IpcObject *const object = NEW(IpcObject);
    *object = (IpcObject){.kind = kind, .made_by = call->syscall->name, .maker = call->maker};
    free(map_put(&call->resources->ipc_objects, text_key(name), object));
    return object;
}

static int look_up_key(IpcFamily family, key_t key)
{
    if (family == FAMILY_SHM)
        return shmget(key, 0, 0);
    return family == FAMILY_SEM ? semget(key, 0, 0) : msgget(key, 0);
}

static void settle_get(Call *call, long id)
{
    if (id < 0)
        return;
    AUTO_FREE char *name = object_name(call, id);
    IpcObject *const object = add_object(call, call->syscall->family, name);
    object->id = (int)id;
    object->is_private = call_int(call, call->syscall->subject) == IPC_PRIVATE;
}

void decode_ipc_get(Call *call)
{
    const key_t key = call_int(call, call->syscall->subject);
    const bool creates = key == IPC_PRIVATE || (call_int(call, call->syscall->flags) & IPC_CREAT);
    if (is_confined(call))
        return;
    if (!shares_our_objects(call)) {
        if (creates)
            call_add_system_effect(call, call->syscall->name, NAMESPACE_NONE);
        return;
    }
    AUTO_FREE char *name = object_name(call, key);
    const bool is_new = key == IPC_PRIVATE || is_being_made(call, name) ||
                        (creates && look_up_key(call->syscall->family, key) < 0 && errno == ENOENT);
    if (!is_new)
        return;
    call_add_system_effect(call, call->syscall->name, NAMESPACE_NONE);
    claim(call, name, settle_get);
}

void decode_ipc_use(Call *call)
{
    const int id = call_int(call, call->syscall->subject);
    AUTO_FREE char *name = object_name(call, id);
    const bool is_shared = shares_our_objects(call);
    if (is_shared ? map_contains(&call->resources->ipc_objects, text_key(name)) : is_confined(call))
        return;
    call_add_system_effect(call, call->syscall->name, NAMESPACE_NONE)->detail = take_text(&name);
    if (is_shared && ipc_inspect(call->syscall->family, id) == -EINVAL)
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

/* Landlock refuses to open a queue only after the kernel has made it. */
static void settle_queue(Call *call, long fd)
{
    AUTO_FREE char *entry = format_text("fd/%ld", fd);
    const char *const name = call->effects[0].detail;
    struct stat info = {0};
    const bool is_open = fd >= 0 && stat(proc_path(call->tracee.tid, entry).text, &info) == 0;
    if (is_open || ((fd >= 0 || fd == -EACCES) && queue_inspect(name, &info.st_ino) != -ENOENT))
        add_object(call, FAMILY_QUEUE, name)->inode = info.st_ino;
}

/* mq_open and mq_unlink. Even a queue that is opened only to read loses its messages. */
void decode_queue(Call *call)
{
    AUTO_FREE char *name = call_read_path(call, call_word(call, call->syscall->subject));
    if (!name)
        return;
    Effect *const effect = call_add_system_effect(call, call->syscall->name, NAMESPACE_IPC);
    effect->detail = format_text(QUEUE_PREFIX "%s", name);
    if (!shares_our_objects(call))
        return;
    const IpcObject *const made = map_get(&call->resources->ipc_objects, text_key(effect->detail));
    const bool opens = call->syscall->flags != 0;
    ino_t inode = 0;
    const bool is_vacant = queue_inspect(effect->detail, &inode) == -ENOENT;
    if (opens && (is_being_made(call, effect->detail) ||
                  (is_vacant && (call_int(call, call->syscall->flags) & O_CREAT)))) {
        claim(call, effect->detail, settle_queue);
    } else if (is_being_made(call, effect->detail) ||
               (made && (is_vacant || ipc_exists(made, effect->detail)))) {
        effect->owner = OWNER_RUN;
    } else if (is_vacant) {
        effect->has_no_victim = true;
        call->refusal = ENOENT;
    }
}
