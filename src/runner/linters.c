/* The caches of the linters and type checkers that a test command commonly runs as well. */
#include "runner/runner.h"

#define PYTHONS "python python3 python3.* pypy*"

/* pytest's plugins run it in their own process. */
static const Preset mypy = {.name = "mypy", .writers = PYTHONS, .in_project = ".mypy_cache/"};

static const Preset ruff = {.name = "ruff", .writers = "ruff", .in_project = ".ruff_cache/"};

static const Preset pylint = {
    .name = "pylint",
    .programs = "pylint",
    .markers = {{"pyproject.toml", "pylint"}, {"tox.ini", "pylint"}, {".pylintrc", NULL}},
    .writers = PYTHONS,
    .scripts = "pylint",
    .caches = {{{{"PYLINTHOME", ""}, {"XDG_CACHE_HOME", "pylint"}}, "~/.cache/pylint", "*.stats"}},
};

static const Preset black = {
    .name = "black",
    .programs = "black",
    .markers = {{"pyproject.toml", "black"}, {"tox.ini", "black"}},
    .writers = PYTHONS,
    .scripts = "black",
    .caches = {{{{"BLACK_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "black"}},
                "~/.cache/black",
                "[0-9]*/*.pickle [0-9]*/tmp????????"}},
};

static const Preset eslint = {
    .name = "eslint", .writers = NODE_PROGRAMS, .in_project = ".eslintcache"};

/* From version 7 on it is a program of its own. */
static const Preset tsc = {
    .name = "tsc", .writers = NODE_PROGRAMS " tsc tsgo", .in_project = "*.tsbuildinfo"};

static const Preset golangci_lint = {
    .name = "golangci-lint",
    .programs = "golangci-lint",
    .markers = {{"go.mod", NULL}},
    .writers = "golangci-lint",
    .caches = {{{{"GOLANGCI_LINT_CACHE", ""}, {"XDG_CACHE_HOME", "golangci-lint"}},
                "~/.cache/golangci-lint",
                "[0-9a-f][0-9a-f]/*-[ad] README trim.txt"},
               {.usual = "/tmp", .patterns = "golangci-lint.lock"}},
};

const Runner mypy_runner = {.preset = &mypy};
const Runner ruff_runner = {.preset = &ruff};
const Runner pylint_runner = {.preset = &pylint};
const Runner black_runner = {.preset = &black};
const Runner eslint_runner = {.preset = &eslint};
const Runner tsc_runner = {.preset = &tsc};
const Runner golangci_lint_runner = {.preset = &golangci_lint};
