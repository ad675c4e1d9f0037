#include "run/commands.h"

#include "base/pathname.h"
#include "base/text.h"
#include "run/cached_results.h"
#include "run/exec_rules.h"
#include "run/hooks.h"
#include "run/leftovers.h"
#include "run/privileges.h"
#include "run/process_record.h"
#include "run/reader.h"
#include "run/stubs.h"
#include "syscall/socket.h"

#include <errno.h>

static void on_process_started(void *context, const Subject *parent, const Subject *child)
{
    Session *const session = context;
    ProcessRecord *const record = NEW(ProcessRecord);
    record->namer = namer_fork(&session->naming, parent ? namer_of(parent) : NULL,
                               parent ? &parent->tracee : NULL, child->tracee.tid);
    if (parent) {
        const ProcessRecord *const inherited = record_of(parent);
        record->command = inherited->command;
        record->ancestors[0] = parent->tracee.pid;
        memcpy(&record->ancestors[1], inherited->ancestors,
               sizeof record->ancestors - sizeof(pid_t));
        list_add_all(&record->argv, &inherited->argv);
        record->exe = copy_optional(inherited->exe);
        record->cwd = copy_optional(inherited->cwd);
        record->role = inherited->role;
        record->is_runner = inherited->is_runner;
        record->stage = inherited->stage;
    }
    *child->process_data = record;
}

static CommandId add_command(Session *session, const Subject *subject, const ExecRequest *request,
                             const char *exe, CommandOutcome outcome)
{
    const ProcessRecord *const record = record_of(subject);
    const CommandRecord command = {
        .parent = record->command,
        .pid = subject->tracee.pid,
        .exe = exe,
        .cwd = record->next_cwd,
        .argv = request->argv,
        .outcome = outcome,
        .error = outcome == COMMAND_FAILED ? errno_name(record->failed_error) : NULL,
        .test = *namer_given(record->namer),
        .added = outcome == COMMAND_RAN ? record->added : (StringList){0},
    };
    return journal_add_command(&session->journal, command, &request->environment);
}

static Invocation invocation_of(const Session *session, const ProcessRecord *record,
                                const ExecRequest *request, const char *exe)
{
    return (Invocation){
        .argv = &request->argv,
        .environment = &request->environment,
        .exe = exe,
        .cwd = record->next_cwd,
        .root = session->settings->root,
        .view = session->view,
    };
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
    return copy_optional(view_apparent_path(session->resources.redirection, real));
}

static ExecTreatment on_executing(void *context, const Subject *subject, Call *call)
{
    Session *const session = context;
    const ExecRequest *const request = &call->exec;
    ProcessRecord *const record = record_of(subject);
    namer_prepare_exec(&session->naming, record->namer, &subject->tracee);
    replace_text(&record->next_cwd, apparent_link(session, subject, "cwd"));
    const ExecTreatment treatment = exec_judge(session, subject, call);
    if (treatment == EXEC_REFUSED)
        return treatment;

    /* A script without a #! line gets its shell after the kernel has refused it. */
    const bool is_interpreter = record->seeks_interpreter || record->failed_error == ENOEXEC;
    AUTO_FREE char *stub = treatment == EXEC_STUBBED ? copy_text(request->path)
                           : is_interpreter
                               ? NULL
                               : stub_match(session, &subject->tracee, record->stage, request);
    if (!stub)
        return EXEC_RUNS;

    forget_failure(record);
    const Invocation invocation = invocation_of(session, record, request, stub);
    namer_exec(record->namer, &invocation);
    const CommandId command = add_command(session, subject, request, stub, COMMAND_STUBBED);
    APPEND(record->started, record->started_count, command);

    return EXEC_STUBBED;
}

static char *requested_path(const char *cwd, const ExecRequest *request)
{
    return path_canonical(cwd ? cwd : "/", request->path, true);
}

static void on_executed(void *context, const Subject *subject, const ExecRequest *request,
                        int error)
{
    Session *const session = context;
    ProcessRecord *const record = record_of(subject);
    if (error) {
        AUTO_FREE char *refused =
            error == EACCES ? requested_path(record->next_cwd, request) : NULL;
        if (refused)
            check_privilege(session, subject, record->command, refused, error);
        remember_failure(record, request, error);
        return;
    }
    forget_failure(record);
    replace_text(&record->exe, apparent_link(session, subject, "exe"));
    const Invocation invocation = invocation_of(session, record, request, record->exe);
    namer_exec(record->namer, &invocation);
    hooks_load(session, subject, &invocation);
    AUTO_FREE char *cache_gap =
        defeat_result_cache(session, &subject->tracee, &invocation, &record->added);
    record->command = add_command(session, subject, request,
                                  record->exe ? record->exe : request->path, COMMAND_RAN);
    APPEND(record->started, record->started_count, record->command);
    list_free(&record->argv);
    list_add_all(&record->argv, &request->argv);
    replace_text(&record->cwd, take_text(&record->next_cwd));
    record->stage = stage_after_exec(record->stage, request, record->exe);
    record->seeks_interpreter = is_script_interpreter_lookup(request->path, record->exe);
    record->role = policy_role_of(record->role, record->exe, &request->argv);
    reader_note_program(session, subject, request);

    list_free(&record->added);
    if (cache_gap)
        journal_add_gap(&session->journal, GAP_CACHED_RESULT, cache_gap, record->command);
    AUTO_FREE char *path =
        record->exe ? copy_text(record->exe) : requested_path(record->cwd, request);
    check_privilege(session, subject, record->command, path, 0);
    socket_recheck_sharer(&session->resources, subject->tracee.pid);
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

static long on_notice_placed(void *context, const Subject *subject, const NoticePlace *place)
{
    (void)context;
    return namer_place_notice(namer_of(subject), subject->tracee.tid, place);
}

static void on_thread_ended(void *context, const Subject *subject)
{
    (void)context;
    namer_end_thread(namer_of(subject), subject->tracee.tid);
}

static void check_shared_socket(Session *session, const Subject *subject)
{
    AUTO_FREE SharedSocket *shared =
        map_remove(&session->resources.shared_sockets, NUMBER_KEY(subject->tracee.pid));
    if (!shared)
        return;
    const Effect send = {.op = OP_SEND, .kind = TARGET_SOCKET, .target = shared->target};
    const Actor actor = actor_of(subject, namer_given(namer_of(subject))->name);
    const Verdict verdict = policy_judge(session->settings->policy, &send, NULL, &actor);
    if (verdict.ruling == RULING_ALLOWED && (verdict.is_live || !session->shadow))
        return;
    AUTO_FREE char *detail = format_text("a socket was connected to %s by another process, so "
                                         "writes to it here could not be followed",
                                         shared->target);
    journal_add_gap(&session->journal, GAP_UNSEEN_SOCKET, detail, command_of(subject));
}

static void on_process_ended(void *context, const Subject *subject, int wait_status)
{
    Session *const session = context;
    ProcessRecord *const record = record_of(subject);
    if (record->failed_error) {
        /* The directories of a fruitless PATH search say nothing about what was meant. */
        const bool was_searched =
            record->failed_error == ENOENT && record->failed.argv.count > 0 &&
            same_text(record->failed.argv.items[0], path_base(record->failed.path));
        const char *const exe = was_searched ? record->failed.argv.items[0] : record->failed.path;
        journal_end_command(&session->journal,
                            add_command(session, subject, &record->failed, exe, COMMAND_FAILED),
                            wait_status);
    }
    check_shared_socket(session, subject);
    for (size_t i = 0; i < record->started_count; i++)
        journal_end_command(&session->journal, record->started[i], wait_status);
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
    record_leaked_process(context, subject->tracee.pid, record_of(subject)->exe,
                          command_of(subject), namer_given(namer_of(subject)));
}

void commands_observe(Observer *observer)
{
    observer->process_started = on_process_started;
    observer->executing = on_executing;
    observer->executed = on_executed;
    observer->marked = on_marked;
    observer->notice_placed = on_notice_placed;
    observer->thread_started = on_thread_started;
    observer->thread_ended = on_thread_ended;
    observer->process_ended = on_process_ended;
    observer->left_over = on_left_over;
}
