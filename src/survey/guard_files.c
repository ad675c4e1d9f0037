#include "survey/guard_files.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/program.h"
#include "base/text.h"
#include "base/tree.h"
#include "survey/guard_languages.h"

static const char skipped_directories[] =
    "test tests Test Tests t spec specs __tests__ __mocks__ __fixtures__ testdata fixtures e2e "
    "benches testFixtures integrationTest androidTest "
    "vendor vendored _vendor third_party third-party thirdparty 3rdparty node_modules "
    "bower_components site-packages __pycache__";

static const char skipped_files[] =
    "test_* test-* test.* tests.* *_test.* *-test.* *_tests.* *_unittest.* *.test.* *.spec.* "
    "*_spec.rb spec_helper.rb conftest.py *Test.java *Tests.java *IT.java Test[A-Z]*.java "
    "*Test.php "
    "*.min.js *.d.ts mvnw gradlew configure config.guess config.sub ltmain.sh";

typedef struct {
    const char *top;
    StringList ignored; /* sorted; a directory has no slash at its end */
    StringList *files;
} Search;

/* Outside a repository, or without git, nothing is ignored. */
static void list_ignored(const char *directory, StringList *ignored)
{
    const char *const argv[] = {"git",      "-c",        "core.fsmonitor=",    "ls-files",    "-z",
                                "--others", "--ignored", "--exclude-standard", "--directory", NULL};
    AUTO_BUFFER Buffer out = {0};
    if (capture_output(argv, directory, false, &out) != 0)
        return;
    for (size_t at = 0; at < out.length; at += strlen(out.data + at) + 1) {
        const char *const name = out.data + at;
        list_add_owned(ignored, copy_prefix(name, strlen(name) - ends_with(name, "/")));
    }
    list_sort(ignored);
}

static int compare_to_item(const void *text, const void *item)
{
    return strcmp(text, *(char *const *)item);
}

static bool is_ignored(const Search *search, const char *path)
{
    return search->ignored.count > 0 &&
           bsearch(path, (const void *)search->ignored.items, search->ignored.count, sizeof(char *),
                   compare_to_item);
}

static int visit(const TreeEntry *entry, void *context)
{
    const Search *const search = context;
    if (entry->name[0] == '.' || is_ignored(search, entry->path))
        return WALK_SKIP;
    AUTO_FREE char *path = path_join(search->top, entry->path);
    if (S_ISDIR(entry->info.st_mode)) {
        const bool is_skipped = is_one_of(entry->name, skipped_directories) ||
                                is_closed_directory(entry) || path_exists_in(path, "pyvenv.cfg") ||
                                path_exists_in(path, "CACHEDIR.TAG");
        return is_skipped ? WALK_SKIP : WALK_CONTINUE;
    }
    if (S_ISREG(entry->info.st_mode) && !matches_one_of(entry->name, skipped_files) &&
        guard_language_of(path))
        list_add(search->files, path);
    return WALK_CONTINUE;
}

int guard_files_below(const char *directory, StringList *files, Error *error)
{
    Search search = {.top = directory, .files = files};
    list_ignored(directory, &search.ignored);
    const int result =
        walk_tree(AT_FDCWD, directory, &(TreeVisitor){.enter = visit, .context = &search});
    list_free(&search.ignored);
    return result < 0 ? FAIL_ERRNO(error, STAGE_USAGE, result, "cannot search %s", directory) : 0;
}
