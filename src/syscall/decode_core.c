/* Core files, which the kernel writes with no call to stop. */
#include "syscall/decode.h"

#include <sys/resource.h>
#include <unistd.h>

/* Returns false for a pipe or a socket: those lead to a collector of the machine's owner. */
static bool read_core_pattern(Buffer *pattern)
{
    if (read_file_at(AT_FDCWD, "/proc/sys/kernel/core_pattern", 4096, pattern) < 0)
        buffer_append_text(pattern, "core");
    return !strchr("|@\n", buffer_text(pattern)[0]);
}

bool cores_are_files(void)
{
    AUTO_BUFFER Buffer pattern = {0};
    return read_core_pattern(&pattern);
}

/* Specifiers other than the pid and the name stay as they are: they only vary the last name. */
static char *core_file_name(const Tracee *tracee, const char *pattern)
{
    AUTO_FREE char *name = proc_thread_name(tracee->tid);
    Buffer path = {0};
    for (const char *at = pattern; *at && *at != '\n'; at++) {
        if (after_prefix(at, "%p") || after_prefix(at, "%P")) {
            buffer_printf(&path, "%d", tracee->pid);
            at++;
        } else if (after_prefix(at, "%e") && name && !strchr(name, '/')) {
            buffer_append_text(&path, name);
            at++;
        } else {
            buffer_append_byte(&path, *at);
        }
    }
    AUTO_BUFFER Buffer uses_pid = {0};
    read_file_at(AT_FDCWD, "/proc/sys/kernel/core_uses_pid", 16, &uses_pid);
    if (buffer_text(&uses_pid)[0] == '1' && !strstr(pattern, "%p"))
        buffer_printf(&path, ".%d", tracee->pid);
    return buffer_take(&path);
}

static void decode_core_dump(Call *call)
{
    AUTO_BUFFER Buffer pattern = {0};
    struct rlimit limit;
    if (prlimit(call->tracee.pid, RLIMIT_CORE, NULL, &limit) == 0 &&
        limit.rlim_cur < (rlim_t)getpagesize())
        return;
    if (!read_core_pattern(&pattern)) {
        call_add_system_effect(call, "coredump", NAMESPACE_NONE);
        return;
    }
    AUTO_FREE char *path = core_file_name(&call->tracee, buffer_text(&pattern));
    AUTO_PLACE Place place = PLACE_NOWHERE;
    call->flags = O_WRONLY | O_CREAT | O_TRUNC;
    if (call_resolve(call, &(Lookup){.directory = AT_FDCWD, .path = path, .last = LAST_ENTRY},
                     &place))
        call_add_open_effects(call, &place, path);
    if (call->effect_count > 0)
        call->effects[0].detail = copy_text("a core dump");
}

Call *call_decode_core_dump(RunResources *resources, const Tracee *tracee)
{
    static const Syscall core_dump = {.name = "coredump"};
    Call *const call = call_new(resources, tracee, &core_dump);
    call->is_core_dump = true;
    decode_core_dump(call);
    return call;
}
