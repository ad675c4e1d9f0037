#include "run/run.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "run/absent_sockets.h"
#include "run/commands.h"
#include "run/decoys.h"
#include "run/failed_exec.h"
#include "run/inheritance.h"
#include "run/keeping.h"
#include "run/leftovers.h"
#include "run/mode.h"
#include "run/outlet.h"
#include "run/pruning.h"
#include "run/workspace.h"
#include "trace/headroom.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    Session session;
    Workspace workspace;
    Outlet outlet;
    StringList inherited;
    StringList environment;
    int host_view;
    RunEnding ending;
    TraceResult trace;
} Run;

static void on_lost_sight(void *context, const Subject *subject, GapKind kind, const char *detail)
{
    journal_add_gap(((Session *)context)->journal, kind, detail, command_of(subject));
}

static void on_noticed(void *context, const Subject *subject, const char *note)
{
    journal_add_note(((Session *)context)->journal, note, command_of(subject));
}

static void on_fatal(void *context)
{
    Run *const run = context;
    Error ignored;
    trace_abort();
    workspace_remove(&run->workspace, &ignored);
    outlet_close(&run->outlet);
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

static int make_environment(Run *run, Error *error)
{
    const RunSettings *const settings = run->session.settings;
    list_add_all(&run->environment, &run->inherited);
    for (size_t i = 0; i < settings->unsets.count; i++)
        environment_unset(&run->environment, settings->unsets.items[i].text);
    prepare_environment(settings->policy, run->workspace.temp, &run->environment);
    if (decoys_make(&run->session, &run->environment, error) < 0)
        return -1;
    if (same_optional(environment_get(&run->environment, "TMPDIR"), run->workspace.temp))
        policy_add_private_directory(settings->policy, run->workspace.temp);
    return 0;
}

/* The root directory as the run sees it. */
static int view_of(const Run *run)
{
    return run->session.shadow ? run->session.shadow->view : run->host_view;
}

static int set_up(Run *run, Error *error)
{
    Session *const session = &run->session;
    const RunSettings *const settings = session->settings;
    environment_inherit(&run->inherited);
    session->naming.inherited = &run->inherited;
    clock_gettime(CLOCK_REALTIME, &run->ending.started);
    if (headroom_widen(error) < 0 || check_proc(error) < 0 ||
        outlet_open(settings, run->ending.started, &run->outlet, error) < 0 ||
        workspace_make(&run->inherited, &run->workspace, error) < 0)
        return -1;
    session->id = run->outlet.id;
    session->workspace = run->workspace.path;
    const JournalSetup journal = {
        .mode = settings->mode->name,
        .argv = &settings->command,
        .root = settings->root,
        .home = settings->home,
        .inherited = &run->inherited,
        .spool_directory = run->workspace.path,
        .leaks = (const char *[]){"warn", "fail", "ignore"}[settings->leaks],
        .redacts = settings->redacts,
        .baseline = settings->baseline,
    };
    if (make_environment(run, error) < 0 || journal_open(&journal, &session->journal, error) < 0)
        return -1;

    const int result = holdings_init(&session->holdings, policy_hides_anything(settings->policy));
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot read the mount table");
    if (settings->mode->set_up && settings->mode->set_up(session, error) < 0)
        return -1;
    run->host_view = open("/", O_PATH | O_CLOEXEC);
    if (sentinels_note_start(session, view_of(run), error) < 0)
        return -1;
    return admit_inherited_files(settings->policy, &session->wall, error);
}

/* The inventory is written even if the mode's own ending failed, and that failure is returned. */
static int record(Run *run, Error *error)
{
    Session *const session = &run->session;
    const Mode *const mode = session->settings->mode;
    absent_sockets_record(session);
    settle_leftovers(session);
    sentinels_record(session, view_of(run));
    keeping_finish(session);
    const int finished = mode->finish ? mode->finish(session, error) : 0;
    run->ending.id = run->outlet.id;
    run->ending.wait_status = run->trace.wait_status;
    run->ending.timed_out = run->trace.timed_out;
    run->ending.has_second_wall = session->wall.ruleset >= 0;
    run->ending.shadow = session->shadow ? session->shadow->kind->name : NULL;
    run->ending.reached = &session->reached;
    run->ending.brought_out = &session->brought_out;
    if (outlet_write(&run->outlet, session->journal, &run->ending, run->workspace.path, error) < 0)
        return -1;
    return finished;
}

static int trace(Run *run, Error *error)
{
    Session *const session = &run->session;
    Observer observer = {.context = session, .lost_sight = on_lost_sight, .noticed = on_noticed};
    commands_observe(&observer);
    mode_observe(&observer);
    const TraceSetup setup = {
        .command = &session->settings->command,
        .environment = &run->environment,
        .timeout = session->settings->timeout,
        .linger = session->settings->linger,
        .holdings = &session->holdings,
        .observer = &observer,
    };
    const Nanoseconds began = clock_now();
    const int result = trace_command(&setup, &run->trace, error);
    run->ending.seconds = (double)(clock_now() - began) / SECOND;
    return result;
}

/* The shadow goes first, since its layers lie in the workspace. */
static int clean_up(Run *run, Error *error)
{
    Session *const session = &run->session;
    keeping_free(session);
    sentinels_free(session);
    if (session->shadow)
        session->shadow->kind->free(session->shadow);
    session->shadow = NULL;
    return workspace_remove(&run->workspace, error);
}

static int report(const Run *run, Error *error)
{
    const RunSettings *const settings = run->session.settings;
    const Journal *const journal = run->session.journal;
    if (run->trace.exec_error)
        explain_failed_exec(settings->command.items[0], &run->environment, run->trace.exec_error);
    const bool has_news = journal_verdict(journal) != VERDICT_CLEAN || journal_has_notes(journal) ||
                          run->session.has_stubbed || run->session.has_leaked ||
                          run->session.reached.count > 0 || run->session.brought_out.count > 0 ||
                          run->trace.timed_out ||
                          (settings->baseline && baseline_count(settings->baseline) > 0);
    const bool is_wanted = settings->verbosity == VERBOSITY_VERBOSE ||
                           (has_news && settings->verbosity != VERBOSITY_QUIET);
    return is_wanted ? outlet_report(&run->outlet, error) : 0;
}

static int exit_status(const Run *run)
{
    const RunVerdict verdict = journal_verdict(run->session.journal);
    const int status = run->trace.wait_status;
    const RunSettings *const settings = run->session.settings;
    if (verdict != VERDICT_CLEAN && (settings->checks || !settings->mode->only_records))
        return verdict == VERDICT_ESCAPED ? EXIT_ESCAPED : EXIT_INCOMPLETE;
    if (run->trace.timed_out)
        return EXIT_TIMED_OUT;
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static void tear_down(Run *run)
{
    outlet_close(&run->outlet);
    if (run->session.journal)
        journal_free(run->session.journal);
    holdings_free(&run->session.holdings);
    programs_free(&run->session.naming.programs);
    wall_free(&run->session.wall);
    absent_sockets_free(&run->session);
    linked_files_free(&run->session.linked_files);
    close_descriptor(&run->host_view);
    list_free(&run->session.reached);
    list_free(&run->session.brought_out);
    list_free(&run->inherited);
    list_free(&run->environment);
}

int run_command(const RunSettings *settings)
{
    Run run = {.session = {.settings = settings, .wall = NO_WALL},
               .outlet = {.inventory = -1},
               .host_view = -1};
    Error failure;
    Error unremoved;
    Error unreported;
    trace_hold_signals();
    fatal_set_handler(on_fatal, &run);
    const bool is_recorded =
        set_up(&run, &failure) == 0 && trace(&run, &failure) == 0 && record(&run, &failure) == 0;
    const bool is_tidy = clean_up(&run, &unremoved) == 0;
    trace_release_signals();

    /* A report that cannot be shown changes no verdict: the inventory and the status stand. */
    if (run.outlet.inventory >= 0 && report(&run, &unreported) < 0)
        error_print(&unreported);
    int status = is_recorded ? exit_status(&run) : error_print(&failure);
    if (!is_tidy)
        status = error_print(&unremoved);
    fatal_set_handler(NULL, NULL);
    if (run.outlet.is_stored && !settings->is_in_survey)
        prune_store_in_passing(settings->store);
    tear_down(&run);
    return status;
}
