#include "run/run.h"

#include "analysis/escapes.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/list.h"
#include "base/program.h"
#include "base/text.h"
#include "policy/reads.h"
#include "run/absent_sockets.h"
#include "run/allowed_files.h"
#include "run/commands.h"
#include "run/coverage.h"
#include "run/destination.h"
#include "run/inheritance.h"
#include "run/inputs.h"
#include "run/leftovers.h"
#include "run/mode.h"
#include "run/process_record.h"
#include "run/pruning.h"
#include "run/run_history.h"
#include "run/scratch_directories.h"
#include "run/workspace.h"
#include "store/inventory.h"
#include "trace/descriptor_reserve.h"
#include "trace/signal_relay.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* For a file that is there, the kernel's ENOENT is about its interpreter or its loader. */
static void append_what_is_missing(Buffer *out, const char *path)
{
    AUTO_LIST StringList words = {0};
    if (path)
        read_interpreter(path, &words);
    if (!path || access(path, F_OK) < 0) {
        buffer_append_text(out, "not found");
    } else if (words.count > 0) {
        const char *const interpreter = words.items[0];
        buffer_append_text(out, "its interpreter ");
        append_printable(out, interpreter);
        buffer_printf(out, " is not found%s",
                      ends_with(interpreter, "\r") ? "; save it with LF line ends" : "");
    } else {
        buffer_append_text(out, "its dynamic loader is not found");
    }
}

/* Prints a line on standard error. `code` is the errno of its exec. */
static void explain_failed_exec(const Journal *journal, const char *program,
                                const StringList *environment, int code)
{
    AUTO_BUFFER Buffer line = {0};
    AUTO_FREE char *path = strchr(program, '/') || !*program
                               ? copy_text(program)
                               : environment_find_program(environment, program);
    append_shell_word(&line, program);
    buffer_append_text(&line, ": ");
    if (code == ENOENT)
        append_what_is_missing(&line, path);
    else
        buffer_append_text(&line, strerror(code));
    AUTO_FREE char *shown = journal_redact(journal, buffer_text(&line));
    fprintf(stderr, "unscathed: cannot run %s\n", shown);
}

typedef struct {
    Session session;
    Workspace workspace;
    Destination destination;
    StringList inherited;
    StringList environment;

    char *started;
    TraceResult trace;
    Run finished;
} GuardedRun;

static void on_gap(void *context, const Subject *subject, GapKind kind, const char *detail)
{
    journal_add_gap(&((Session *)context)->journal, kind, detail, command_of(subject));
}

static void on_noticed(void *context, const Subject *subject, const char *note)
{
    journal_add_note(&((Session *)context)->journal, note, command_of(subject));
}

static void on_fatal(void *context)
{
    GuardedRun *const run = context;
    Error ignored;
    trace_abort();
    workspace_remove(&run->workspace, &ignored);
    destination_close(&run->destination);
}

/* All that we learn of a tracee comes from /proc, by the pids that ptrace gives us. */
static int check_proc(Error *error)
{
    AUTO_FREE char *self = NULL;
    if (read_link_at(AT_FDCWD, "/proc/self", &self) < 0 || strtol(self, NULL, 10) != getpid())
        return FAIL(error, STAGE_SET_UP,
                    "/proc is missing or belongs to another PID namespace; mount a fresh one, as "
                    "unshare --mount-proc does");
    return 0;
}

static int make_environment(GuardedRun *run, Error *error)
{
    const RunSettings *const settings = run->session.settings;
    list_add_all(&run->environment, &run->inherited);
    for (size_t i = 0; i < settings->unsets.count; i++)
        environment_unset(&run->environment, settings->unsets.items[i].text);
    prepare_environment(settings->policy, run->workspace.temp, &run->environment);
    if (scratch_directories_make(&run->session, &run->environment, error) < 0)
        return -1;
    if (same_optional(environment_get(&run->environment, "TMPDIR"), run->workspace.temp))
        policy_add_private_directory(settings->policy, run->workspace.temp);
    return 0;
}

static int begin_journal(GuardedRun *run, time_t started, Error *error)
{
    Session *const session = &run->session;
    const RunSettings *const settings = session->settings;
    run->started = utc_text(started);
    session->head = (RunHead){
        .format = INVENTORY_FORMAT,
        .version = INVENTORY_VERSION,
        .identity = IDENTITY_CURRENT,
        .id = run->destination.id,
        .mode = settings->mode->name,
        .argv = settings->command,
        .root = settings->root,
        .home = settings->home,
        .tmpdir = run->workspace.temp,
        .started = run->started,
        .exit.code = NOT_KNOWN,
        .leaks = settings->leaks,
        .lists_inputs = settings->lists_inputs,
        .is_hermetic = settings->is_hermetic,
    };
    for (size_t i = 0; i < settings->scratches.count; i++) {
        const char *const request = settings->scratches.items[i].text;
        list_add_owned(&session->head.scratch, copy_prefix(request, strcspn(request, "=")));
    }
    Journal *const journal = &session->journal;
    *journal = (Journal){NO_LOG, &session->head, &run->inherited, .redacts = settings->redacts};
    if (session->head.id &&
        log_create(settings->store, session->head.id, session->head.mode, &journal->log) == 0)
        session->id = session->head.id;
    const int result =
        session->id ? 0
                    : log_create_nameless(session->workspace, session->head.mode, &journal->log);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot begin the run's log in %s",
                          session->workspace);
    journal_begin(journal);
    return 0;
}

static int set_up(GuardedRun *run, Error *error)
{
    Session *const session = &run->session;
    const RunSettings *const settings = session->settings;
    environment_inherit(&run->inherited);
    session->naming.inherited = &run->inherited;
    session->naming.files.root = settings->root;
    session->naming.takes_native_stacks = settings->stacks != STACKS_NONE;
    struct timespec started;
    clock_gettime(CLOCK_REALTIME, &started);
    if (made_paths_declare(&session->made_paths, settings, error) < 0 ||
        descriptors_raise_limit(error) < 0 || check_proc(error) < 0 ||
        destination_open(settings, started, &run->destination, error) < 0 ||
        workspace_make(&run->inherited, &run->workspace, error) < 0)
        return -1;
    session->view = host_view();

    session->workspace = run->workspace.path;
    if (make_environment(run, error) < 0 || begin_journal(run, started.tv_sec, error) < 0)
        return -1;

    const bool judges_reads = policy_hides_anything(settings->policy) || settings->lists_inputs;
    const bool decodes_reads = judges_reads || settings->lists_project_reads;
    if (decodes_reads)
        user_places_exempt(policy_user_places(settings->policy), session->workspace);
    const int result = resources_init(&session->resources, decodes_reads);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot read the mount table");
    if (settings->mode->set_up && settings->mode->set_up(session, error) < 0)
        return -1;
    session->resources.common_view = session->view;
    if (judges_reads && !settings->lists_project_reads)
        inputs_filter_reads(session);

    if (sentinels_note_start(session, error) < 0)
        return -1;
    return admit_inherited_files(settings->policy, &session->landlock, error);
}

/* A section's tests may not have run, so by default only one that an escape points to is named. */
static void note_unmatched_sections(Session *session)
{
    AUTO_LIST StringList notes = {0};
    policy_describe_unmatched_sections(session->settings->policy,
                                       session->settings->verbosity == VERBOSITY_VERBOSE, &notes);
    for (size_t i = 0; i < notes.count; i++)
        journal_add_note(&session->journal, notes.items[i], NO_COMMAND);
}

/* The inventory is written even if the mode's own ending failed, and that failure is returned. */
static int record(GuardedRun *run, Error *error)
{
    Session *const session = &run->session;
    const Mode *const mode = session->settings->mode;
    coverage_record_replaced(session);
    absent_sockets_record(session);
    settle_leftovers(session);
    inputs_finish(session);
    note_unmatched_sections(session);
    sentinels_record(session);
    history_finish(session);
    const int result = mode->finish ? mode->finish(session, error) : 0;
    session->head.exit = exit_of(run->trace.wait_status);
    session->head.timed_out = run->trace.timed_out;
    session->head.has_landlock = session->landlock.ruleset >= 0;
    session->head.shadow = session->shadow ? session->shadow->kind->name : NULL;
    if (journal_finish(&session->journal, &run->finished, error) < 0)
        return -1;

    if (session->settings->baseline)
        baseline_apply(session->settings->baseline,
                       session->journal.redacts ? &session->journal.redactor : NULL,
                       &run->finished);
    if (run->finished.head.verdict == VERDICT_ESCAPED) { /* by the log, which knows no baseline */
        run->finished.head.verdict = VERDICT_CLEAN;
        run_settle_verdict(&run->finished);
    }
    return destination_write(&run->destination, &run->finished, run->workspace.path, error) < 0
               ? -1
               : result;
}

static int trace(GuardedRun *run, Error *error)
{
    Session *const session = &run->session;
    Observer observer = {.context = session, .found_gap = on_gap, .noticed = on_noticed};
    commands_observe(&observer);
    mode_observe(&observer);
    const TraceSetup setup = {
        .command = &session->settings->command,
        .environment = &run->environment,
        .timeout = session->settings->timeout,
        .linger = session->settings->linger,
        .resources = &session->resources,
        .observer = &observer,
    };
    const Nanoseconds began = clock_now();
    const int result = trace_command(&setup, &run->trace, error);
    session->head.seconds = (clock_now() - began) / 1000;
    return result;
}

/* The shadow goes first, since its layers lie in the workspace. */
static int clean_up(GuardedRun *run, Error *error)
{
    Session *const session = &run->session;
    run_history_free(session);
    sentinels_free(session);
    if (session->shadow)
        session->shadow->kind->free(session->shadow);
    session->shadow = NULL;
    return workspace_remove(&run->workspace, error);
}

static int report(GuardedRun *run, Error *error)
{
    const RunSettings *const settings = run->session.settings;
    if (run->trace.exec_error)
        explain_failed_exec(&run->session.journal, settings->command.items[0], &run->environment,
                            run->trace.exec_error);
    if (settings->verbosity != VERBOSITY_QUIET)
        destination_report(&run->destination, &run->finished);
    return run_check(&run->finished, error);
}

static int exit_status(const GuardedRun *run)
{
    const RunVerdict verdict = run->finished.head.verdict;
    const int status = run->trace.wait_status;
    const RunSettings *const settings = run->session.settings;
    if (verdict != VERDICT_CLEAN && (settings->checks || !settings->mode->only_records))
        return verdict == VERDICT_ESCAPED ? EXIT_ESCAPED : EXIT_INCOMPLETE;
    if (run->trace.timed_out)
        return EXIT_TIMED_OUT;
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static void tear_down(GuardedRun *run)
{
    run_close(&run->finished);
    journal_free(&run->session.journal);
    destination_close(&run->destination);
    free(run->started);
    resources_free(&run->session.resources);
    naming_free(&run->session.naming);
    map_free(&run->session.hook_directories, NULL);
    landlock_free(&run->session.landlock);
    absent_sockets_free(&run->session);
    allowed_files_free(&run->session);
    linked_files_free(&run->session.linked_files);
    made_paths_free(&run->session.made_paths);
    inputs_free(&run->session);

    list_free(&run->session.head.live);
    list_free(&run->session.head.kept);
    list_free(&run->session.head.scratch);
    list_free(&run->session.head.directories);
    list_free(&run->inherited);
    list_free(&run->environment);
}

int run_command(const RunSettings *settings)
{
    GuardedRun run = {
        .session = {.settings = settings, .journal.log = NO_LOG, .landlock = NO_LANDLOCK},
        .destination = {.inventory = -1}};
    Error failure;
    Error unremoved;
    Error unreported;
    relay_hold();
    fatal_set_handler(on_fatal, &run);
    const bool is_recorded =
        set_up(&run, &failure) == 0 && trace(&run, &failure) == 0 && record(&run, &failure) == 0;
    const bool is_tidy = clean_up(&run, &unremoved) == 0;
    relay_release();

    /* A report that cannot be shown changes no verdict: the inventory and the status stand. */
    if (run.destination.inventory >= 0 && report(&run, &unreported) < 0)
        error_print(&unreported);
    int status = is_recorded ? exit_status(&run) : error_print(&failure);
    if (!is_tidy)
        status = error_print(&unremoved);
    fatal_set_handler(NULL, NULL);
    if (run.destination.is_stored && !settings->is_in_survey)
        prune_store_in_passing(settings->store);
    tear_down(&run);
    return status;
}
