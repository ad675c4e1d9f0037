#include "cli/options.h"

#include "base/text.h"

/* clang-format off */
const Option options[OPTION_COUNT] = {
    [OPTION_ALLOW] = {"allow", "PATTERN", "let the run change or reach this",
                      GROUP_POLICY, SET_ANYWHERE, 0, NULL},
    [OPTION_DENY] = {"deny", "PATTERN", "protect this, though a rule or preset allows it",
                     GROUP_POLICY, SET_ANYWHERE, 0, NULL},
    [OPTION_HIDE] = {"hide", "PATTERN", "deny this, and make reading it an escape too",
                     GROUP_POLICY, SET_ANYWHERE, 0, NULL},
    [OPTION_HERMETIC] = {"hermetic", NULL, "make your own files absent, and reading one an escape",
                         GROUP_POLICY, SET_ANYWHERE, 0, NULL},
    [OPTION_ALLOW_READ] = {"allow-read", "PATTERN", "let the run read this, and do not list it",
                           GROUP_POLICY, SET_ANYWHERE, 0, NULL},
    [OPTION_STRICT_TEMP] = {"strict-temp", NULL, "allow no temp space but the private TMPDIR",
                            GROUP_POLICY, SET_ANYWHERE, 0, NULL},
    [OPTION_PRESET] = {"preset", "NAME", "turn a test runner's preset on everywhere",
                       GROUP_POLICY, SET_ANYWHERE, 0, NULL},
    [OPTION_NO_PRESETS] = {"no-presets", NULL, "turn the automatic presets off",
                           GROUP_POLICY, SET_ANYWHERE, 0, NULL},
    [OPTION_ROOT] = {"root", "DIR", "the project (default: the nearest with a .git)",
                     GROUP_POLICY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_CONFIG] = {"config", "FILE", "read this instead of unscathed.conf in the root",
                       GROUP_POLICY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_NO_CONFIG] = {"no-config", NULL, "read no config file",
                          GROUP_POLICY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_LIVE] = {"live", "TARGET", "really reach this socket or process, even in the arm",
                     GROUP_POLICY, SET_ANYWHERE, 0, NULL},
    [OPTION_READS] = {"reads", NULL, "list what tests take from your files and from each other",
                      GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_STUB] = {"stub", "PROGRAM", "record each exec of it, run nothing, and exit 0",
                     GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_SCRATCH] = {"scratch", "VAR[=SEED]", "point VAR at a fresh writable directory",
                        GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_SENTINEL] = {"sentinel", "VAR[=SEED]", "as --scratch, but protected, and checked at the end",
                         GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_UNSET] = {"unset", "GLOB", "drop these inherited variables",
                      GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_SHADOW] = {"shadow", "KIND", "auto (the default), overlay or redirect",
                       GROUP_SHADOW, SET_ANYWHERE, 0, NULL},
    [OPTION_KEEP] = {"keep", "PATTERN", "copy these files out of the shadow at the end",
                     GROUP_SHADOW, SET_OUTSIDE_CHECKOUT, 0, NULL},
    [OPTION_KEEP_ALLOWED] = {"keep-allowed", NULL, "copy out what allow rules allow, and runners' reports",
                             GROUP_SHADOW, SET_OUTSIDE_CHECKOUT, 0, NULL},
    [OPTION_CHECK] = {"check", NULL, "exit 123 on an escape and 122 on a gap, as audit does",
                      GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_BASELINE] = {"baseline", "FILE", "fail only on escapes that this file does not have",
                         GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_GENERATED] = {"generated", "PATTERN", "new names like this differ in each run",
                          GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_OUTPUT] = {"output", "FILE", "write the result as JSON to this file",
                       GROUP_RUN | GROUP_MERGE, SET_OUTSIDE_CHECKOUT, 'o', NULL},
    [OPTION_TIMEOUT] = {"timeout", "SECONDS", "kill the whole run after this long",
                        GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_LEAKS] = {"leaks", "WHAT", "on processes left running: warn (default), fail, ignore",
        GROUP_RUN, SET_ANYWHERE, 0, "warn fail ignore"},
    [OPTION_LINGER] = {"linger", "SECONDS", "go on guarding those for this long (default: 1)",
        GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_STACKS] = {"stacks", "WHICH", "native stacks for escapes (the default), all or none",
                       GROUP_RUN, SET_ANYWHERE, 0, "escapes all none"},
    [OPTION_NO_HOOKS] = {"no-hooks", NULL, "load nothing into the run; fewer tests get a name",
                         GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_NO_REDACT] = {"no-redact", NULL, "record arguments that look like secrets too",
                          GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_NO_LANDLOCK] = {"no-landlock", NULL, "do not back the tracer up with Landlock",
                            GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_QUIET] = {"quiet", NULL, "print no report; the exit status still tells",
                      GROUP_RUN, SET_ANYWHERE, 'q', NULL},
    [OPTION_VERBOSE] = {"verbose", NULL, "report on a clean run too, and in full",
                        GROUP_RUN, SET_ANYWHERE, 'v', NULL},
    [OPTION_DEBUG] = {"debug", NULL, "log why each call gets its verdict, by module",
                      GROUP_RUN, SET_ANYWHERE, 0, NULL},
    [OPTION_GUARDS] = {"guards", "PATH", "find the guards here and force them, with no registry",
                       GROUP_SURVEY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_LIST] = {"list", NULL, "print the mutations as a registry, and run nothing",
                     GROUP_SURVEY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_SINCE] = {"since", "REF", "only mutations on lines changed since this commit",
                      GROUP_SURVEY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_ITERATE] = {"iterate", NULL, "reuse earlier kills where nothing has changed",
                        GROUP_SURVEY, SET_ANYWHERE, 0, NULL},
    [OPTION_MEMORY] = {"memory", "SIZE", "kill a mutant that takes more than this",
                       GROUP_SURVEY, SET_ANYWHERE, 0, NULL},
    [OPTION_JOBS] = {"jobs", "N", "run this many mutants at a time",
                     GROUP_SURVEY, SET_ANYWHERE, 'j', NULL},
    [OPTION_ONLY] = {"only", "GLOB", "only the mutations with such a name or file",
                     GROUP_SURVEY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_SHARD] = {"shard", "K/N", "only the Kth of every N mutations",
                      GROUP_SURVEY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_RED_CONTROL] = {"red-control", NULL, "go on if the suite fails with no mutation",
                            GROUP_SURVEY, SET_ANYWHERE, 0, NULL},
    [OPTION_FORMAT] = {"format", "FORMAT", "the kind of report (default: text)",
                       GROUP_REPORT, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_ALL] = {"all", NULL, "report allowed effects too; restore every protected path",
                    GROUP_REPORT | GROUP_RESTORE, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_CONTENTS] = {"contents", NULL, "put what changed files held into the HTML page",
                         GROUP_REPORT, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_OLDER_THAN] = {"older-than", "AGE", "remove every run this old (30d, 12h), watch runs too",
                           GROUP_GC, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_MAX_FILE_SIZE] = {"max-file-size", "SIZE", "refuse to change a larger file (default 4G)",
                              GROUP_WATCH, SET_ANYWHERE, 0, NULL},
    [OPTION_FROM] = {"from", "RUN", "a stored run's id, or its inventory file",
                     GROUP_HISTORY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_AT] = {"at", "N", "version N of the file; 0 is the one before the run",
                   GROUP_HISTORY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_JSON] = {"json", NULL, "print JSON",
                     GROUP_REPLAY, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_TO] = {"to", "DEST", "put it here, and leave PATH alone",
                   GROUP_RESTORE, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_DRY_RUN] = {"dry-run", NULL, "say what would be done, and change nothing",
                        GROUP_RESTORE, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_FORCE] = {"force", NULL, "restore over later work, once saved; replace a config",
                      GROUP_RESTORE | GROUP_INIT, SET_BY_FLAG_ONLY, 0, NULL},
    [OPTION_STORE] = {"store", "DIR", "where runs are kept (~/.local/state/unscathed)",
                      GROUP_COMMON, SET_OUTSIDE_CHECKOUT, 0, NULL},
    [OPTION_COLOR] = {"color", "WHEN", "auto (the default), always or never",
                      GROUP_COMMON, SET_ANYWHERE, 0, "auto always never"},
    [OPTION_HELP] = {"help", NULL, "show this help",
                     GROUP_COMMON, SET_BY_FLAG_ONLY, 'h', NULL},
};
/* clang-format on */

OptionId option_named(const char *name)
{
    OptionId id = 0;
    while (id < OPTION_COUNT && !same_text(options[id].name, name))
        id++;
    return id;
}

OptionId option_with_letter(char letter)
{
    OptionId id = 0;
    while (id < OPTION_COUNT && options[id].letter != letter)
        id++;
    return id;
}

const char *option_suggest(const char *typed, unsigned groups)
{
    Suggestion suggestion = {.typed = typed};
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (options[id].group & groups)
            suggestion_consider(&suggestion, options[id].name);
    return suggestion.best;
}
