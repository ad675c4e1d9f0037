#include "runner/jvm_sources.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"
#include "tracee/proc.h"

#include <unistd.h>

enum {
    MOST_ENTRIES = 500000,
    LARGEST_SOURCE = 8 << 20,
};

static const char source_names[] = "*.java *.kt *.groovy *.scala";

typedef struct {
    const char *path; /* from the root */
    unsigned line_count;
} SourceFile;

/* The files that could be a class's source. */
typedef struct {
    SourceFile *files;
    size_t count;
} Candidates;

bool is_jvm_frame(const Frame *frame)
{
    return frame->file && frame->file[0] != '/' &&
           matches_one_of(path_base(frame->file), source_names);
}

typedef struct {
    Map *paths_by_name;
    bool (*is_foreign)(const char *path);
    size_t entry_count;
} Listing;

/* What a build tool copies or generates lies beside its project's file. */
static bool is_build_output(const TreeEntry *entry)
{
    static const char *const projects[] = {"pom.xml", "build.gradle", "build.gradle.kts"};
    for (size_t i = 0; i < COUNT_OF(projects); i++)
        if (same_text(entry->name, i == 0 ? "target" : "build") &&
            faccessat(entry->directory, projects[i], F_OK, 0) == 0)
            return true;
    return false;
}

/* A package may be called "vendor" too. */
static bool is_left_out(const Listing *listing, const TreeEntry *entry)
{
    AUTO_FREE char *inside = format_text("/%s/file", entry->path);
    const bool is_package = matches_one_of(inside, "*/src/*/java/* */src/*/kotlin/*");
    return entry->name[0] == '.' || is_closed_directory(entry) || is_build_output(entry) ||
           (!is_package && listing->is_foreign(inside + 1));
}

static int list_entry(const TreeEntry *entry, void *context)
{
    Listing *const listing = context;
    if (listing->entry_count++ >= MOST_ENTRIES)
        return WALK_STOP;
    if (S_ISDIR(entry->info.st_mode))
        return is_left_out(listing, entry) ? WALK_SKIP : WALK_CONTINUE;
    if (!S_ISREG(entry->info.st_mode) || !matches_one_of(entry->name, source_names))
        return WALK_CONTINUE;
    list_add(map_get_or_add(listing->paths_by_name, text_key(entry->name), sizeof(StringList)),
             entry->path);
    return WALK_CONTINUE;
}

/* Passes over blanks, comments, a byte order mark, and Kotlin's annotations for the file. */
static const char *skip_preamble(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n\f" BYTE_ORDER_MARK);
        const char *const comment_end = after_prefix(text, "/*") ? strstr(text + 2, "*/") : NULL;
        if (comment_end)
            text = comment_end + 2;
        else if (after_prefix(text, "//") || after_prefix(text, "@file:"))
            text += strcspn(text, "\n");
        else
            return text;
    }
}

/* Directories need not follow packages, and in Kotlin they often do not. */
static char *class_file_of(const char *text, const char *name)
{
    Buffer path = {0};
    const char *package = after_prefix(skip_preamble(text), "package ");
    for (; package && !strchr(";/\r\n", *package); package++)
        if (!strchr(" \t`", *package))
            buffer_append(&path, *package == '.' ? "/" : package, 1);
    buffer_printf(&path, "%s%s", path.length > 0 ? "/" : "", name);
    return buffer_take(&path);
}

static Candidates *find_candidates(const JvmSources *sources, const char *root,
                                   const char *class_file)
{
    Candidates *const candidates = NEW(Candidates);
    const char *const name = path_base(class_file);
    const StringList *const paths = map_get(&sources->paths_by_name, text_key(name));
    for (size_t i = 0; paths && i < paths->count; i++) {
        AUTO_FREE char *absolute = path_join(root, paths->items[i]);
        AUTO_BUFFER Buffer text = {0};
        if (read_file_at(AT_FDCWD, absolute, LARGEST_SOURCE, &text) < 0)
            continue;
        AUTO_FREE char *declared = class_file_of(buffer_text(&text), name);
        SourceFile file = {paths->items[i], 0};
        for (size_t at = 0; at < text.length; at++)
            file.line_count += text.data[at] == '\n' || at + 1 == text.length;
        if (same_text(declared, class_file))
            APPEND(candidates->files, candidates->count, file);
    }
    return candidates;
}

/* Maven and Gradle run a module's tests in its directory, and its own classes come first. */
static const SourceFile *choose(const Candidates *candidates, const char *root, pid_t tid)
{
    if (candidates->count == 1)
        return candidates->files;
    AUTO_FREE char *cwd = proc_link(tid, "cwd");
    AUTO_FREE char *module_sources = cwd ? path_join(cwd, "src") : NULL;
    const SourceFile *chosen = NULL;
    for (size_t i = 0; cwd && i < candidates->count; i++) {
        AUTO_FREE char *absolute = path_join(root, candidates->files[i].path);
        if (!path_below(absolute, module_sources))
            continue;
        if (chosen)
            return NULL;
        chosen = &candidates->files[i];
    }
    return cwd && (path_exists_in(cwd, "pom.xml") || path_exists_in(cwd, "build.gradle") ||
                   path_exists_in(cwd, "build.gradle.kts"))
               ? chosen
               : NULL;
}

bool jvm_source(JvmSources *sources, const char *root, bool (*is_foreign)(const char *path),
                pid_t tid, const Frame *frame, Frame *ret_source)
{
    if (frame->line == 0 || matches_one_of(frame->file, "java/* jdk/* sun/*"))
        return false;
    if (!sources->is_listed) {
        Listing listing = {&sources->paths_by_name, is_foreign, 0};
        /* A part of the list could hide that a file has a twin. */
        if (walk_tree(AT_FDCWD, root, &(TreeVisitor){.enter = list_entry, .context = &listing}) !=
            0)
            map_free(&sources->paths_by_name, list_destroy);
        sources->is_listed = true;
    }
    const Key key = text_key(frame->file);
    if (!map_contains(&sources->files_by_class_file, key))
        map_put(&sources->files_by_class_file, key, find_candidates(sources, root, frame->file));
    const Candidates *const candidates = map_get(&sources->files_by_class_file, key);
    if (candidates->count == 0)
        return false;
    const SourceFile *const file = choose(candidates, root, tid);
    /* Kotlin numbers the lines of an inline function past the end of the file that calls it. */
    if (file && frame->line <= file->line_count)
        *ret_source = (Frame){.function = copy_optional(frame->function),
                              .file = copy_text(file->path),
                              .line = frame->line};
    return true;
}

static void free_candidates(void *value)
{
    Candidates *const candidates = value;
    free(candidates->files);
    free(candidates);
}

void jvm_sources_free(JvmSources *sources)
{
    map_free(&sources->files_by_class_file, free_candidates);
    map_free(&sources->paths_by_name, list_destroy);
}
