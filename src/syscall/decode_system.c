/* Changes to the whole system. Uses the row's `capability` and `confined_by`. */
#include "syscall/decode.h"

#include <linux/keyctl.h>
#include <linux/quota.h>
#include <sys/timex.h>

void decode_system(Call *call)
{
    const Syscall *const row = call->syscall;
    call_add_privileged_effect(call, row->name, row->capability, row->confined_by);
}

/* `subject` is the struct timex, whose first field says what is to be set. */
void decode_adjtimex(Call *call)
{
    unsigned modes = 0;
    if (call_read(call, call_word(call, call->syscall->subject), &modes, sizeof modes) &&
        modes != 0 && modes != ADJ_OFFSET_SS_READ)
        decode_system(call);
}

/* `subject` is the command. */
void decode_quotactl(Call *call)
{
    const uint32_t command = (uint32_t)call_int(call, call->syscall->subject) >> SUBCMDSHIFT;
    if (command != Q_SYNC && command != Q_GETFMT && command != Q_GETINFO && command != Q_GETQUOTA &&
        command != Q_GETNEXTQUOTA)
        decode_system(call);
}

/* These keyrings end with their process. */
static bool is_own_keyring(int keyring)
{
    return keyring == KEY_SPEC_THREAD_KEYRING || keyring == KEY_SPEC_PROCESS_KEYRING;
}

static char *key_name(long serial)
{
    return format_text("key %ld", serial);
}

static bool is_own_key(const Call *call, int serial)
{
    AUTO_FREE char *name = key_name(serial);
    return is_own_keyring(serial) || map_contains(&call->resources->ipc_objects, text_key(name));
}

static void settle_key(Call *call, long serial)
{
    AUTO_FREE char *name = key_name(serial);
    map_put(&call->resources->ipc_objects, text_key(name), NULL);
}

/* `subject` is the keyring that gains the key, or 0 for none. */
void decode_request_key(Call *call)
{
    const int keyring = call_int(call, call->syscall->subject);
    if (keyring != 0 && !is_own_key(call, keyring))
        decode_system(call);
}

void decode_add_key(Call *call)
{
    decode_request_key(call);
    if (call->effect_count == 0)
        call->settle = settle_key;
}

void decode_keyctl(Call *call)
{
    const int command = call_int(call, ARG(0));
    int changed = call_int(call, ARG(1));
    if (command == KEYCTL_LINK || command == KEYCTL_UNLINK)
        changed = call_int(call, ARG(2));
    else if (command == KEYCTL_SEARCH)
        changed = call_int(call, ARG(4));
    const bool names_a_key = command != KEYCTL_MOVE && command != KEYCTL_SESSION_TO_PARENT;
    if (!names_a_key || (changed != 0 && !is_own_key(call, changed)))
        decode_system(call);
}

static void settle_unshare(Call *call, long result)
{
    (void)result;
    resources_claim_namespaces(call->resources, call->tracee.tid);
}

void decode_unshare(Call *call)
{
    call->settle = settle_unshare;
}

static bool is_known_namespace(RunResources *resources, ino_t inode)
{
    for (Namespace kind = NAMESPACE_USER; kind < NAMESPACE_COUNT; kind++)
        if (inode == resources->host_namespaces[kind])
            return true;
    /* Those that clone made are found through the processes that live in them. */
    PidList all;
    proc_list(&all);
    for (size_t i = 0; i < all.count; i++) {
        ProcStatus status;
        if (process_owner(all.pids[i], &status) == OWNER_RUN)
            resources_claim_namespaces(resources, all.pids[i]);
    }
    free(all.pids);
    return map_contains(&resources->made_namespaces, NUMBER_KEY(inode));
}

static void check_namespace(Call *call, ino_t inode)
{
    if (is_known_namespace(call->resources, inode))
        return;
    map_put(&call->resources->foreign_namespaces, NUMBER_KEY(inode), NULL);
    if (call->effect_count == 0)
        decode_system(call);
}

void decode_setns(Call *call)
{
    const int fd = call_int(call, ARG(0));
    struct stat info;
    long pid = 0;
    if (fd < 0)
        return;
    if (proc_descriptor_field(call->tracee.tid, fd, "Pid", &pid)) {
        for (Namespace kind = NAMESPACE_USER; pid > 0 && kind < NAMESPACE_COUNT; kind++)
            check_namespace(call, namespace_of((pid_t)pid, kind));
        return;
    }
    const int result = or_errno(stat(proc_descriptor_path(call->tracee.tid, fd).text, &info));
    if (result != -ENOENT && call_check_read(call, result))
        check_namespace(call, info.st_ino);
}
