#include "run/commands.h"

#include "base/pathname.h"
#include "base/text.h"
#include "run/stubs.h"

#include <errno.h>

typedef struct {
    CommandId command; /* its parent's, until it execs */
    StringList argv;
    char *exe;
    char *cwd;
    Role role;
    Standing standing;
    bool seeks_interpreter; /* its next exec is that of a #! line */
    Namer *namer;

    CommandId *started; /* the commands that end when this process does */
    size_t started_count;

    char *next_cwd; /* read before an exec, after which the process may be unreadable */
    ExecRequest failed;
    int failed_error;
} ProcessRecord;

static ProcessRecord *record_of(const Subject *subject)
{
    return *subject->process_data;
}

CommandId command_of(const Subject *subject)
{
    return record_of(subject)->command;
}

const StringList *argv_of(const Subject *subject)
{
    return &record_of(subject)->argv;
}

Namer *namer_of(const Subject *subject)
{
    return record_of(subject)->namer;
}

Actor actor_of(const Subject *subject)
{
    const ProcessRecord *const record = record_of(subject);
    return (Actor){record->exe, record->cwd, record->role};
}

static void on_process_started(void *context, const Subject *parent, const Subject *child)
{
    Session *const session = context;
    ProcessRecord *const record = NEW(ProcessRecord);
    record->namer = namer_fork(&session->naming, parent ? namer_of(parent) : NULL,
                               parent ? &parent->tracee : NULL);
    if (parent) {
        const ProcessRecord *const elder = record_of(parent);
        record->command = elder->command;
        list_add_all(&record->argv, &elder->argv);
        record->exe = copy_optional(elder->exe);
        record->cwd = copy_optional(elder->cwd);
        record->role = elder->role;
        record->standing = elder->standing;
    }
    *child->process_data = record;
}

static CommandId add_command(const Session *session, const Subject *subject,
                             const ExecRequest *request, const char *exe, CommandOutcome outcome)
{
    const ProcessRecord *const record = record_of(subject);
    const CommandRecord command = {
        .parent = record->command,
        .pid = subject->tracee.pid,
        .exe = exe,
        .cwd = record->next_cwd,
        .argv = &request->argv,
        .environment = &request->environment,
        .outcome = outcome,
        .error = record->failed_error,
        .test = namer_given(record->namer),
    };
    return journal_add_command(session->journal, &command);
}

static void tell_namer(const Session *session, const ProcessRecord *record,
                       const ExecRequest *request, const char *exe)
{
    const Invocation invocation = {
        .argv = &request->argv,
        .environment = &request->environment,
        .exe = exe,
        .cwd = record->next_cwd,
        .root = session->settings->root,
    };
    namer_exec(record->namer, &invocation);
}

static void forget_failure(ProcessRecord *record)
{
    exec_request_free(&record->failed);
    record->failed_error = 0;
}

/* Of the misses of a PATH search, the first that found something says most. */
static void remember_failure(ProcessRecord *record, const ExecRequest *request, int error)
{
    if (record->failed_error && (error == ENOENT || error == ENOTDIR))
        return;
    forget_failure(record);
    record->failed.path = copy_text(request->path);
    list_add_all(&record->failed.argv, &request->argv);
    list_add_all(&record->failed.environment, &request->environment);
    record->failed_error = error;
}

static char *apparent_link(const Session *session, const Subject *subject, const char *entry)
{
    AUTO_FREE char *real = proc_link(subject->tracee.tid, entry);
    return copy_optional(lens_apparent(session->holdings.lens, real));
}

static bool on_executing(void *context, const Subject *subject, const ExecRequest *request)
{
    Session *const session = context;
    ProcessRecord *const record = record_of(subject);
    namer_prepare_exec(&session->naming, record->namer, &subject->tracee);
    replace_text(&record->next_cwd, apparent_link(session, subject, "cwd"));
    /* A script without a #! line gets its shell after the kernel has refused it. */
    const bool is_interpreter = record->seeks_interpreter || record->failed_error == ENOEXEC;
    AUTO_FREE char *stub =
        is_interpreter ? NULL : stub_match(session, &subject->tracee, record->standing, request);
    if (!stub)
        return true;
    forget_failure(record);
    tell_namer(session, record, request, stub);
    const CommandId command = add_command(session, subject, request, stub, COMMAND_STUBBED);
    APPEND(record->started, record->started_count, command);
    session->has_stubbed = true;
    return false;
}

static void on_executed(void *context, const Subject *subject, const ExecRequest *request,
                        int error)
{
    const Session *const session = context;
    ProcessRecord *const record = record_of(subject);
    if (error) {
        remember_failure(record, request, error);
        return;
    }
    forget_failure(record);
    replace_text(&record->exe, apparent_link(session, subject, "exe"));
    tell_namer(session, record, request, record->exe);
    record->command = add_command(session, subject, request,
                                  record->exe ? record->exe : request->path, COMMAND_RAN);
    APPEND(record->started, record->started_count, record->command);
    list_free(&record->argv);
    list_add_all(&record->argv, &request->argv);
    replace_text(&record->cwd, take_text(&record->next_cwd));
    record->standing = standing_after_exec(record->standing, request, record->exe);
    record->seeks_interpreter = is_script_interpreter_lookup(request->path, record->exe);
    record->role = policy_role_of(record->role, record->exe, &request->argv);
}

static void on_thread_started(void *context, const Subject *parent, const Subject *child)
{
    namer_start_thread(&((Session *)context)->naming, namer_of(parent), &parent->tracee,
                       child->tracee.tid);
}

static void on_marked(void *context, const Subject *subject, const char *name)
{
    (void)context;
    namer_mark(namer_of(subject), subject->tracee.tid, name);
}

static void on_thread_ended(void *context, const Subject *subject)
{
    (void)context;
    namer_end_thread(namer_of(subject), subject->tracee.tid);
}

static void on_process_ended(void *context, const Subject *subject, int wait_status)
{
    const Session *const session = context;
    ProcessRecord *const record = record_of(subject);
    if (record->failed_error) {
        /* The directories of a fruitless PATH search say nothing about what was meant. */
        const bool was_searched =
            record->failed_error == ENOENT && record->failed.argv.count > 0 &&
            same_text(record->failed.argv.items[0], path_base(record->failed.path));
        const char *const exe = was_searched ? record->failed.argv.items[0] : record->failed.path;
        journal_end_command(session->journal,
                            add_command(session, subject, &record->failed, exe, COMMAND_FAILED),
                            wait_status);
    }
    for (size_t i = 0; i < record->started_count; i++)
        journal_end_command(session->journal, record->started[i], wait_status);
    forget_failure(record);
    namer_free(record->namer);
    free(record->started);
    list_free(&record->argv);
    free(record->exe);
    free(record->cwd);
    free(record->next_cwd);
    free(record);
}

static void on_left_over(void *context, const Subject *subject)
{
    const Session *const session = context;
    AUTO_FREE char *target = format_text("pid:%d", subject->tracee.pid);
    journal_add_leftover(session->journal, target, command_of(subject));
}

void commands_observe(Observer *observer)
{
    observer->process_started = on_process_started;
    observer->executing = on_executing;
    observer->executed = on_executed;
    observer->marked = on_marked;
    observer->thread_started = on_thread_started;
    observer->thread_ended = on_thread_ended;
    observer->process_ended = on_process_ended;
    observer->left_over = on_left_over;
}
