#include "run/hooks.h"

#include "base/debug.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"

#include <unistd.h>

/* It holds "NAME=VALUE", or "NAME" for one that was not set. The hook puts that back. */
#define SAVED_VARIABLE "UNSCATHED_SAVED"

/* Modes are set outright: a test of root's may be another user, whatever the umask. */
static int write_files(const BuiltInHook *hook, const char *directory, bool names_reads)
{
    AUTO_FREE char *first = path_join(directory, hook->files[0].name);
    AUTO_FREE char *parent = path_parent(first);
    int result = make_directories(parent, 0755);
    if (result == 0)
        result = or_errno(chmod(directory, 0755) < 0 ? -1 : chmod(parent, 0755));
    for (const HookFile *file = hook->files; result == 0 && file->name; file++) {
        AUTO_FREE char *path = path_join(directory, file->name);
        AUTO_CLOSE int fd = or_errno(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444));
        result = fd < 0 ? fd : or_errno(fchmod(fd, 0444));
        if (result == 0)
            result = write_all(fd, file->text, strlen(file->text));
    }
    /* To name each read takes time, so a hook does so only if it finds this beside itself. */
    AUTO_FREE char *sign = path_join(parent, "reads");
    if (result == 0 && names_reads)
        result = or_errno(mknod(sign, S_IFREG | 0444, 0));
    return result;
}

static bool provide_files(Session *session, const BuiltInHook *hook, const char *directory)
{
    const bool names_reads =
        session->settings->lists_inputs || policy_hides_anything(session->settings->policy);
    if (!map_contains(&session->hook_directories, text_key(directory)))
        map_put(&session->hook_directories, text_key(directory),
                write_files(hook, directory, names_reads) == 0 ? session : NULL);
    return map_get(&session->hook_directories, text_key(directory)) != NULL;
}

/* Some runtimes do not start if they cannot read it: in a chroot, say, or under Landlock. */
static bool can_read(Session *session, const Subject *subject, const char *path)
{
    struct stat process;
    AUTO_FREE char *seen = format_text("/proc/%d/root%s", subject->tracee.tid, path);
    AUTO_CLOSE int in_view = view_open(session->view, path, O_PATH);
    const Effect read = {.op = OP_READ, .target = (char *)path, .place.path = (char *)path};
    return !subject->gave_up_privileges && in_view >= 0 && access(seen, R_OK) == 0 &&
           stat(proc_path(subject->tracee.tid, "").text, &process) == 0 &&
           (geteuid() == 0 || process.st_uid == geteuid()) &&
           !policy_judge(session->settings->policy, &read, NULL, &(Actor){0}).is_denied;
}

static void add_hook(Session *session, const Subject *subject, const Runner *runner,
                     Invocation invocation, StringList *variables)
{
    const BuiltInHook *const hook = runner->built_in_hook;
    AUTO_LIST StringList argv = {0};
    Program *const program = program_of(&session->naming.programs, subject->tracee.tid);
    if (!program || startup_read_arguments(subject->tracee.pid, &argv) < 0)
        return;
    invocation.argv = &argv;
    const char *const old = environment_get(invocation.environment, hook->variable);
    AUTO_FREE char *directory = format_text("%s/hook-%s", session->workspace, hook->variable);
    AUTO_FREE char *first = path_join(directory, hook->files[0].name);
    AUTO_FREE char *value = hook->value(&invocation, program, directory, old);
    const bool loads =
        value && provide_files(session, hook, directory) && can_read(session, subject, first);
    DEBUG("hook", "%s in pid %d gets %s", invocation.exe, subject->tracee.pid,
          loads ? first : "none");
    if (!loads)
        return;
    AUTO_FREE char *saved = format_text("%s%s%s", hook->variable, old ? "=" : "", old ? old : "");
    environment_set(variables, hook->variable, value);
    environment_set(variables, SAVED_VARIABLE, saved);
}

void hooks_load(Session *session, const Subject *subject, const Invocation *invocation)
{
    if (!session->settings->uses_hooks)
        return;
    Additions additions = {0};
    /* A runtime can start a program before it has run its hook, as `node --run` does. */
    const char *const saved = environment_get(invocation->environment, SAVED_VARIABLE);
    AUTO_LIST StringList restored = {0};
    Invocation as_meant = *invocation;
    AUTO_FREE char *name = saved ? copy_prefix(saved, strcspn(saved, "=")) : NULL;
    if (saved) {
        list_add_all(&restored, invocation->environment);
        environment_unset(&restored, name);
        if (strchr(saved, '='))
            list_add(&restored, saved);
        as_meant.environment = &restored;
    }
    for (size_t i = 0; invocation->exe && i < runner_count; i++)
        if (runners[i]->built_in_hook &&
            matches_one_of(path_base(invocation->exe), runners[i]->built_in_hook->programs))
            add_hook(session, subject, runners[i], as_meant, &additions.variables);

    if (saved && !environment_get(&additions.variables, name))
        list_add(&additions.variables, saved);
    if (saved && !environment_get(&additions.variables, SAVED_VARIABLE))
        list_add(&additions.variables, SAVED_VARIABLE);
    if (additions.variables.count > 0)
        startup_add(subject->tracee.tid, &additions);
    additions_free(&additions);
}

bool hooks_are_target_of(const Session *session, const Call *call)
{
    const char *const path = call->effects[0].as_written;
    for (const MapEntry *entry = map_first(&session->hook_directories); path && entry;
         entry = map_next(entry)) {
        const char *const rest = after_prefix(path, map_key_text(entry));
        if (rest && after_prefix(rest, "/__pycache__") && !strstr(rest, "/.."))
            return true;
    }
    return false;
}
