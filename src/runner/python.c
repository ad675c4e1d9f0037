/* What Python's runners share: the built-in hook, and the presets of its tools. */
#include "base/environment.h"
#include "base/text.h"
#include "runner/runner.h"

#include <src/runner/hooks/python_naming.py.inc>
#include <src/runner/hooks/python_start.py.inc>

/* With -E, -I or -S it would not load the hook, and with -v or importtime it would show that. */
static bool has_obstructing_option(const StringList *argv)
{
    for (size_t i = 1; i < argv->count && argv->items[i][0] == '-'; i++) {
        const char *const letters = argv->items[i] + 1;
        if (*letters == '-') {
            i += same_text(letters, "-check-hash-based-pycs");
            continue;
        }
        const char *const last = letters + strcspn(letters, "cmWXEISv");
        const char *const value = *last && !last[1] ? argv->items[++i] : last + (*last != '\0');
        if (*last && strchr("EISv", *last))
            return true;
        if (!*letters || *last == 'c' || *last == 'm' || !value)
            return false;
        if (*last == 'X' && after_prefix(value, "importtime"))
            return true;
    }
    return false;
}

/* Py_BytesMain came with 3.8. */
static char *hook_value(const Invocation *invocation, Program *program, const char *directory,
                        const char *old)
{
    if (has_obstructing_option(invocation->argv) || strchr(directory, ':') ||
        environment_get(invocation->environment, "PYTHONVERBOSE") ||
        environment_get(invocation->environment, "PYTHONPROFILEIMPORTTIME") ||
        !program_mentions(program, "Py_BytesMain"))
        return NULL;
    return old && *old ? format_text("%s:%s", directory, old) : copy_text(directory);
}

static const BuiltInHook hook = {
    .programs = "python python3 python3.*",
    .files = (const HookFile[]){{"sitecustomize.py", python_start_py},
                                {"naming.py", python_naming_py},
                                {0}},
    .variable = "PYTHONPATH",
    .value = hook_value,
};

static const Preset preset = {
    .name = "python",
    .in_project =
        "__pycache__/ .pytest_cache/ pytest-cache-files-*/ .coverage .coverage.* .hypothesis/",
    .reports = ".coverage .coverage.*",
    .libraries = {{{{"PYTHONUSERBASE", ""}}, "~/.local", "lib/python*/ lib64/python*/"}},
    .library_paths = "PYTHONPATH PYTHONHOME PYTHONPYCACHEPREFIX VIRTUAL_ENV CONDA_PREFIX",
    .found_above = "pyvenv.cfg .python-version",
    .dispensable = "__pycache__",
};

const Runner python_runner = {.built_in_hook = &hook, .preset = &preset};

static const Preset uv_preset = {
    .name = "uv",
    .programs = "uv",
    .markers = {{"uv.lock", NULL}},
    .in_project = ".venv/.lock .venv/.tmp" RANDOM_SUFFIX,
    .caches = {{{{"UV_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "uv"}},
                "~/.cache/uv",
                "CACHEDIR.TAG .gitignore .lock .tmp" RANDOM_SUFFIX "/ interpreter-v[0-9]*/ "
                "sdists-v[0-9]*/.git sdists-v[0-9]*/.gitignore"}},
    .libraries = {{{{"UV_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "uv"}}, "~/.cache/uv", "*/"},
                  {{{"XDG_DATA_HOME", "uv"}}, "~/.local/share/uv", "python/ tools/"}},
};

static const Preset tox_preset = {
    .name = "tox",
    .programs = "tox",
    .markers = {{"tox.ini", NULL}, {"tox.toml", NULL}, {"pyproject.toml", "[tool.tox"}},
    .in_project = ".tox/",
    .caches = {{{{"XDG_CACHE_HOME", ""}}, "~/.cache", "virtualenv/"}},
};

const Runner uv_runner = {.preset = &uv_preset};
const Runner tox_runner = {.preset = &tox_preset};
