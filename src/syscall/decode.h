/* The decoders, and what they share. Each fills in a Call from its row of the table. */
#pragma once

#include "base/file.h"
#include "base/text.h"
#include "syscall/call.h"

/* ---- Arguments ---- */

static inline uint64_t call_word(const Call *call, Operand operand)
{
    return operand ? call->raw.arguments[operand - 1] : 0;
}

/* The kernel ignores the upper half of an int's register. */
static inline int call_int(const Call *call, Operand operand)
{
    return (int)(uint32_t)call_word(call, operand);
}

/* Those that return false or NULL have answered the call: with the kernel's error, or as a gap. */
bool call_check_read(Call *call, int result);
bool call_read(Call *call, uint64_t address, void *bytes, size_t size);
bool call_read_words(Call *call, uint64_t address, uint64_t *words, size_t count);
char *call_read_path(Call *call, uint64_t address);
bool call_resolve(Call *call, const Lookup *lookup, Place *ret_place);

/* ---- Results ---- */

void call_answer(Call *call, long result);
void call_refuse_as_gap(Call *call, GapKind gap, int error, const char *format, ...) PRINTF_LIKE(4);

/* Takes `target`. The pointer holds until the next effect is added. */
Effect *call_add_effect(Call *call, Op op, TargetKind kind, char *target)
    __attribute__((returns_nonnull));

/* Takes the place, which must have a path. */
Effect *call_add_file_effect(Call *call, Op op, Place *place, const char *as_written)
    __attribute__((returns_nonnull));

/* Adds what an open of the place with the call's `flags` does. */
void call_add_open_effects(Call *call, Place *place, const char *as_written);

/* Adds system:NAME, which is the run's own if a namespace of the given kind confines it. */
Effect *call_add_system_effect(Call *call, const char *name, Namespace confined_by)
    __attribute__((returns_nonnull));

/* The same for what the kernel refuses without a capability, unless that is 0. */
void call_add_privileged_effect(Call *call, const char *name, int capability,
                                Namespace confined_by);

/* Whether the caller has a capability over the host, and not just over namespaces of its own. */
bool call_has_capability(const Call *call, int capability);

/* Adds the effect of a signal to a process, or with a negative number to a group. */
void call_add_signal(Call *call, pid_t target, int signal);

/* Has the call decoded again, as the one that a multiplexer such as socketcall stands for. */
void call_redecode(Call *call, const char *name, const uint64_t arguments[ARGUMENT_COUNT]);

/* ---- Decoders ---- */

void decode_open(Call *call);
void decode_creat(Call *call);
void decode_openat2(Call *call);
void decode_open_by_handle(Call *call);
void decode_inspection(Call *call);

void decode_attribute(Call *call);
void decode_remove(Call *call);
void decode_make(Call *call);
void decode_rename(Call *call);
void decode_link(Call *call);
void decode_ioctl(Call *call);
void decode_fcntl(Call *call);

void decode_exec(Call *call);
void decode_clone(Call *call);
void decode_clone3(Call *call);
void decode_prctl(Call *call);
void decode_seccomp(Call *call);
void decode_timed_wait(Call *call);
void decode_wait(Call *call);
void decode_notice(Call *call);
void decode_unavailable(Call *call);
void decode_unknown(Call *call);

void decode_kill(Call *call);
void decode_thread_kill(Call *call);
void decode_pidfd_signal(Call *call);
void decode_process_change(Call *call);
void decode_pidfd_change(Call *call);
void decode_priority(Call *call);
void decode_io_priority(Call *call);
void decode_ptrace(Call *call);

void decode_socket(Call *call);
void decode_bind(Call *call);
void decode_listen(Call *call);
void decode_connect(Call *call);
void decode_sendto(Call *call);
void decode_sendmsg(Call *call);
void decode_sendmmsg(Call *call);
void decode_write(Call *call);
void decode_writev(Call *call);
void decode_splice(Call *call);
void decode_io_submit(Call *call);
void decode_dup(Call *call);
void decode_setsockopt(Call *call);
void decode_socketcall(Call *call);

void decode_system(Call *call);
void decode_adjtimex(Call *call);
void decode_quotactl(Call *call);
void decode_add_key(Call *call);
void decode_request_key(Call *call);
void decode_keyctl(Call *call);
void decode_chroot(Call *call);
void decode_unshare(Call *call);
void decode_setns(Call *call);

void decode_mount(Call *call);
void decode_mount_move(Call *call);
void decode_unmount(Call *call);
void decode_mount_setattr(Call *call);
void decode_fsconfig(Call *call);

void decode_ipc_get(Call *call);
void decode_ipc_use(Call *call);
void decode_shmat(Call *call);
void decode_ipc_control(Call *call);
void decode_ipc_multiplexer(Call *call);
void decode_queue(Call *call);

/* ---- Core files, which the kernel writes with no call ---- */

/* What would happen if a fatal signal were delivered now: a core file, or nothing. */
Call *call_decode_core_dump(RunResources *resources, const Tracee *tracee);

/* Whether the kernel writes core dumps to files, and not to a collector. */
bool cores_are_files(void);
