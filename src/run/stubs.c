#include "run/stubs.h"

#include "base/pathname.h"
#include "base/text.h"

static const char shells[] = "sh dash bash ash ksh zsh";
static const char wrappers[] = "env timeout nice nohup time setsid stdbuf uv poetry corepack";
static const char launchers[] = "make gmake npm npx pnpm yarn yarnpkg npm-cli.js npx-cli.js "
                                "pnpm.cjs pnpm.js pnpm.mjs yarn.js yarn.cjs";

static bool is_launcher(const ExecRequest *request)
{
    const char *const name = path_base(request->path);
    return is_one_of(name, launchers) ||
           (is_one_of(name, "node nodejs") && request->argv.count > 1 &&
            is_one_of(path_base(request->argv.items[1]), launchers));
}

LaunchStage stage_after_exec(LaunchStage before, const ExecRequest *request, const char *exe)
{
    const char *const name = path_base(exe ? exe : request->path);
    if (before == LAUNCH_SUITE)
        return LAUNCH_SUITE;
    if (is_launcher(request))
        return LAUNCH_LAUNCHER;
    if (!is_one_of(name, shells) && !is_one_of(name, wrappers))
        return LAUNCH_SUITE;
    return before == LAUNCH_LAUNCHER || before == LAUNCH_LAUNCHED_SHELL ? LAUNCH_LAUNCHED_SHELL
                                                                        : LAUNCH_WRAPPER;
}

bool is_script_interpreter_lookup(const char *path, const char *exe)
{
    return exe && same_text(path_base(exe), "env") && !same_text(path_base(path), "env");
}

/* A recipe goes on to run scripts, such as a test driver. A command string is a test's own. */
static bool starts_suite(LaunchStage stage, const ExecRequest *request)
{
    if (!is_one_of(path_base(request->path), shells))
        return false;
    const bool runs_script = request->argv.count > 1 && request->argv.items[1][0] != '-';
    return stage == LAUNCH_LAUNCHER || (stage == LAUNCH_LAUNCHED_SHELL && runs_script);
}

static bool matches(const RunSettings *settings, const Anchored *stub, const char *called,
                    const char *resolved)
{
    if (!strchr(stub->text, '/'))
        return same_text(stub->text, path_base(called)) ||
               (resolved && same_text(stub->text, path_base(resolved)));
    AUTO_FREE char *wanted = anchored_path(stub, settings->home);
    return same_text(stub->text, called) || same_optional(wanted, resolved);
}

char *stub_match(Session *session, const Tracee *tracee, LaunchStage stage,
                 const ExecRequest *request)
{
    const RunSettings *const settings = session->settings;
    if (settings->stubs.count == 0 || stage == LAUNCH_UNSTARTED || starts_suite(stage, request))
        return NULL;
    AUTO_PLACE Place place = PLACE_NOWHERE;
    const Lookup lookup = {.directory = request->directory,
                           .path = *request->path ? request->path : NULL,
                           .last = LAST_FOLLOWED};
    resources_resolve(&session->resources, tracee, lookup, &place);
    for (size_t i = 0; i < settings->stubs.count; i++)
        if (matches(settings, &settings->stubs.items[i], request->path, place.path))
            return copy_text(place.path ? place.path : request->path);
    return NULL;
}
