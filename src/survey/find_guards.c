/*
 * Runs ast-grep on numbered copies of the files, in a directory of its own. There, no configuration
 * of the project applies, and each file has the extension and the encoding that ast-grep needs.
 */
#include "base/file.h"
#include "base/pathname.h"
#include "base/program.h"
#include "base/text.h"
#include "base/tree.h"
#include "store/json_read.h"
#include "survey/guard_files.h"
#include "survey/guard_languages.h"

#include <unistd.h>

typedef struct {
    const SourceFile *source;
    const GuardLanguage *language;
} SearchedFile;

typedef ARRAY_OF(SearchedFile) SearchedFiles;

static void add_file(SearchedFiles *files, const SourceFile *source)
{
    const GuardLanguage *const language = guard_language_of(source->path);
    if (language)
        APPEND(files->items, files->count, (SearchedFile){source, language});
}

static int add_path(Sources *sources, const char *path, SearchedFiles *files, Error *error)
{
    struct stat info;
    if (!path_below(path, sources->root))
        return FAIL(error, STAGE_USAGE, "%s is not inside the root, %s", path, sources->root);
    if (stat(path, &info) < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot look for guards in %s", path);
    if (!S_ISDIR(info.st_mode)) {
        const SourceFile *const source = sources_get(sources, path, error);
        if (!source)
            return -1;
        if (!guard_language_of(path))
            return FAIL(
                error, STAGE_USAGE,
                "%s is in none of the languages whose guards are known: Python, JavaScript, "
                "TypeScript, Go, Rust, C, C++, Ruby, Java, PHP and shell",
                path);
        add_file(files, source);
        return 0;
    }
    AUTO_LIST StringList found = {0};
    if (guard_files_below(path, &found, error) < 0)
        return -1;
    for (size_t i = 0; i < found.count; i++) {
        Error ignored;
        const SourceFile *const source = sources_get(sources, found.items[i], &ignored);
        if (source)
            add_file(files, source);
    }
    return 0;
}

/* Keeps every offset. */
static char *text_for_ast_grep(const SourceFile *source)
{
    char *const text = copy_text(source->text);
    for (char *at = text; *at;) {
        uint32_t point = 0;
        const size_t length = utf8_decode(at, &point);
        /* A comment for the project's own lint rules would hide a guard. */
        if (length == 0 || (*at == 'a' && after_prefix(at, "ast-grep-ignore")))
            *at = '_';
        at += length > 0 ? length : 1;
    }
    return text;
}

static int write_new(const char *directory, const char *name, const char *text)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO_CLOSE int fd = or_errno(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    return fd < 0 ? fd : write_all(fd, text, strlen(text));
}

static int write_inputs(const char *directory, const SearchedFiles *files)
{
    AUTO_BUFFER Buffer rules = {0};
    AUTO_LIST StringList grammars = {0};
    int result = write_new(directory, "sgconfig.yml", "ruleDirs: []\n");
    for (size_t i = 0; result >= 0 && i < files->count; i++) {
        const GuardLanguage *const language = files->items[i].language;
        AUTO_FREE char *name = format_text("%zu.%.*s", i, (int)strcspn(language->extensions, " "),
                                           language->extensions);
        AUTO_FREE char *text = text_for_ast_grep(files->items[i].source);
        result = write_new(directory, name, text);
        if (!list_contains(&grammars, language->grammar)) {
            AUTO_FREE char *rule = guard_language_rule(language);
            buffer_printf(&rules, "---\n%s", rule);
            list_add(&grammars, language->grammar);
        }
    }
    return result < 0 ? result : write_new(directory, "rules.yml", buffer_text(&rules));
}

static size_t offset_of(const json_t *captures, const char *name, const char *side)
{
    const json_t *const range = json_object_get(json_object_get(captures, name), "range");
    return (size_t)member_integer(json_object_get(range, "byteOffset"), side, -1);
}

static bool read_match(const char *line, const SearchedFiles *files, Guards *guards)
{
    AUTO_JSON json_t *match = json_loads(line, 0, NULL);
    const char *const file = member_text(match, "file");
    const size_t index = file ? strtoul(path_base(file), NULL, 10) : SIZE_MAX;
    if (index >= files->count)
        return false;
    const json_t *const captures =
        json_object_get(json_object_get(match, "metaVariables"), "single");
    const char *const last =
        json_object_get(captures, "CONDITION_END") ? "CONDITION_END" : "CONDITION";
    Guard guard = {.source = files->items[index].source, .language = files->items[index].language};
    guard.start = offset_of(captures, "CONDITION", "start");
    guard.end = offset_of(captures, last, "end");
    guard.trips_if = json_object_get(captures, "TRIPS_IF_TRUE") != NULL;
    if (guard.start > guard.end || guard.end > guard.source->length)
        return false;
    /* The parser makes up an empty condition where one is missing. */
    if (guard.start < guard.end)
        APPEND(guards->items, guards->count, guard);
    return true;
}

/*
 * The one on PATH, and then those that came with this program: pip puts it in the same directory,
 * and npm in a node_modules above. There the native programs come first, as they need no Node.
 */
static StringList list_ast_greps(void)
{
    static const char *const in_node_modules[] = {
        "@ast-grep/cli-linux-x64-gnu/ast-grep",
        "@ast-grep/cli-linux-x64-musl/ast-grep",
        "@ast-grep/cli-linux-arm64-gnu/ast-grep",
        "@ast-grep/cli-linux-arm64-musl/ast-grep",
        "@ast-grep/cli/ast-grep",
    };
    StringList programs = {0};
    list_add(&programs, "ast-grep");
    AUTO_FREE char *directory = path_real("/proc/self/exe");
    if (!directory || !path_climb(directory))
        return programs;
    list_add_owned(&programs, path_join(directory, "ast-grep"));
    while (strstr(directory, "/node_modules") && path_climb(directory))
        for (size_t i = 0; i < COUNT_OF(in_node_modules); i++)
            list_add_owned(&programs,
                           format_text("%s/node_modules/%s", directory, in_node_modules[i]));
    return programs;
}

static int run_ast_grep(const char *directory, const SearchedFiles *files, Guards *guards,
                        Error *error)
{
    const char *argv[] = {NULL,
                          "scan",
                          "--config=sgconfig.yml",
                          "--rule=rules.yml",
                          "--json=stream",
                          "--no-ignore=parent",
                          "--no-ignore=vcs",
                          "--no-ignore=global",
                          ".",
                          NULL};
    AUTO_BUFFER Buffer out = {0};
    AUTO_LIST StringList programs = list_ast_greps();
    int status = -ENOENT;
    for (size_t i = 0; i < programs.count && status == -ENOENT; i++) {
        argv[0] = programs.items[i];
        status = capture_output(argv, directory, false, &out);
    }
    if (status == -ENOENT)
        return FAIL(
            error, STAGE_SET_UP,
            "--guards needs ast-grep, which is not on PATH. Install it from conda-forge "
            "(`conda install -c conda-forge ast-grep`), npm (`npm install -g @ast-grep/cli`) "
            "or pip (`pip install ast-grep-cli`)");
    if (status < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, status, "cannot run ast-grep");
    if (status != 0) {
        buffer_truncate(&out, 0);
        capture_output(argv, directory, true, &out);
        return FAIL(error, STAGE_SET_UP,
                    "ast-grep failed; version 0.41 is known to work. It said: %s",
                    buffer_text(&out));
    }
    char *rest = NULL;
    for (const char *line = out.data ? strtok_r(out.data, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        if (!read_match(line, files, guards))
            return FAIL(error, STAGE_SET_UP, "ast-grep printed what is not a match: %.200s", line);
    return 0;
}

static int search(const SearchedFiles *files, Guards *guards, Error *error)
{
    const char *const temp = getenv("TMPDIR");
    AUTO_FREE char *directory =
        path_join(temp && *temp == '/' ? temp : "/tmp", "unscathed-guards-XXXXXX");
    if (!mkdtemp(directory))
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot make %s", directory);
    int result = write_inputs(directory, files);
    if (result < 0)
        result = FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot write in %s", directory);
    else
        result = run_ast_grep(directory, files, guards, error);
    remove_tree(directory);
    return result;
}

static int compare_places(const void *left_item, const void *right_item)
{
    const Guard *const left = left_item;
    const Guard *const right = right_item;
    if (left->source != right->source)
        return strcmp(left->source->path, right->source->path);
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return (left->end < right->end) - (left->end > right->end);
}

/* Of two that overlap, the outer one stays. */
static void put_in_order(Guards *guards)
{
    if (guards->count > 0)
        qsort(guards->items, guards->count, sizeof(Guard), compare_places);
    size_t kept = 0;
    for (size_t i = 0; i < guards->count; i++) {
        const Guard guard = guards->items[i];
        if (kept == 0 || guards->items[kept - 1].source != guard.source ||
            guards->items[kept - 1].end <= guard.start)
            guards->items[kept++] = guard;
    }
    guards->count = kept;
}

static int check_has_guard(const Guards *guards, const char *path, Error *error)
{
    for (size_t i = 0; i < guards->count; i++)
        if (path_below(guards->items[i].source->path, path))
            return 0;
    struct stat info;
    const bool is_directory = stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    return FAIL(
        error, STAGE_USAGE, "found no guard in %s%s", path,
        is_directory
            ? "; tests and vendored, hidden and ignored files are searched only if they are named"
            : "");
}

int guards_find(Sources *sources, const StringList *paths, Guards *ret_guards, Error *error)
{
    SearchedFiles files = {0};
    Guards guards = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < paths->count; i++)
        result = add_path(sources, paths->items[i], &files, error);
    if (result == 0 && files.count > 0)
        result = search(&files, &guards, error);
    free(files.items);
    put_in_order(&guards);
    for (size_t i = 0; result == 0 && i < paths->count; i++)
        result = check_has_guard(&guards, paths->items[i], error);
    if (result < 0)
        free(guards.items);
    *ret_guards = result < 0 ? (Guards){0} : guards;
    return result;
}
