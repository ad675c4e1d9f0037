#include "run/keep_option.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"
#include "fs/reach.h"
#include "policy/pattern.h"
#include "run/allowed_files.h"

typedef struct {
    Session *session;
    const char *option; /* for messages */
    const Pattern *pattern;
    const char *top;
    Error *error;
    bool has_failed;
} KeepSearch;

static int parse(const RunSettings *settings, const Anchored *keep, Pattern *ret_pattern,
                 Error *error)
{
    if (pattern_parse(keep->text, (Anchor){keep->directory, settings->home}, ret_pattern, error) ==
        0)
        return 0;
    error_locate(error, STAGE_USAGE, "--keep");
    return -1;
}

int keep_check_patterns(const RunSettings *settings, Error *error)
{
    for (size_t i = 0; i < settings->keeps.count; i++) {
        Pattern pattern;
        if (parse(settings, &settings->keeps.items[i], &pattern, error) < 0)
            return -1;
        pattern_free(&pattern);
    }
    return 0;
}

static bool is_unchanged(const char *path, const struct stat *info)
{
    struct stat host;
    return lstat(path, &host) == 0 && host.st_size == info->st_size &&
           host.st_mode == info->st_mode && host.st_mtim.tv_sec == info->st_mtim.tv_sec &&
           host.st_mtim.tv_nsec == info->st_mtim.tv_nsec;
}

/* The run may have put a directory or a file where the host has a link or a device. */
static const char *obstacle_on_host(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    AUTO_FREE char *real_parent = path_canonical("/", parent, true);
    struct stat host;
    if (!same_text(parent, real_parent))
        return "a symbolic link on the way there, and none is followed";
    if (lstat(path, &host) < 0 || S_ISREG(host.st_mode))
        return NULL;
    if (S_ISLNK(host.st_mode))
        return "a symbolic link there, and none is followed or replaced";
    return S_ISDIR(host.st_mode) ? "a directory there" : "a device, a pipe or a socket there";
}

static int copy_to_host(const Session *session, const char *path, const struct stat *info)
{
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int fd = view_open(session->view, path, O_RDONLY | O_NONBLOCK);
    const int result = fd < 0 ? fd : make_directories(parent, ACCESSPERMS);
    return result < 0 ? result : publish_file(fd, path, info->st_mode & ACCESSPERMS);
}

static void bring_out(KeepSearch *search, const char *path, const struct stat *info)
{
    Session *const session = search->session;
    const char *const obstacle = obstacle_on_host(path);
    const int result = obstacle ? -EEXIST : copy_to_host(session, path, info);
    if (result == 0)
        list_add(&session->head.kept, path);
    else if (obstacle)
        error_describe(search->error, STAGE_RECORD, "%s cannot bring out %s: the host has %s",
                       search->option, path, obstacle);
    else
        error_describe_errno(search->error, STAGE_RECORD, result, "%s cannot bring out %s",
                             search->option, path);
    search->has_failed = search->has_failed || result < 0;
}

static void consider(KeepSearch *search, char *path, const struct stat *info)
{
    Session *const session = search->session;
    if (!S_ISREG(info->st_mode) || !pattern_match(search->pattern, path).covers ||
        is_unchanged(path, info) || list_contains(&session->head.kept, path))
        return;

    const Effect effect = {
        .op = OP_WRITE, .target = path, .place = {.path = path, .directory = -1}};
    if (!policy_judge(session->settings->policy, &effect, NULL, &(Actor){0}).is_denied)
        bring_out(search, path, info);
}

static int visit(const TreeEntry *entry, void *context)
{
    KeepSearch *const search = context;
    AUTO_FREE char *path = path_join(search->top, entry->path);
    consider(search, path, &entry->info);
    const bool is_skipped =
        is_closed_directory(entry) || same_text(path, search->session->workspace);
    return is_skipped ? WALK_SKIP : WALK_CONTINUE;
}

static void search_from(KeepSearch *search, char *top)
{
    AUTO_CLOSE int fd = view_open(search->session->view, top, O_PATH);
    struct stat info;
    if (fd < 0 || fstat(fd, &info) < 0)
        return;
    search->top = top;
    consider(search, top, &info);
    const int result = S_ISDIR(info.st_mode)
                           ? reach_walk(search->session->view, fd, top,
                                        &(TreeVisitor){.enter = visit, .context = search})
                           : 0;
    if (result < 0)
        error_describe_errno(search->error, STAGE_RECORD, result, "--keep cannot search %s", top);
    search->has_failed = search->has_failed || result < 0;
}

static void keep_allowed(KeepSearch *search)
{
    AUTO_LIST StringList paths = {0};
    allowed_files_list(search->session, &paths);
    list_sort(&paths);
    for (size_t i = 0; i < paths.count; i++) {
        struct stat info;
        if (reach_stat(search->session->view, paths.items[i], &info) &&
            !is_unchanged(paths.items[i], &info))
            bring_out(search, paths.items[i], &info);
    }
}

int keep_files(Session *session, Error *error)
{
    const RunSettings *const settings = session->settings;
    KeepSearch search = {.session = session, .option = "--keep-allowed", .error = error};
    keep_allowed(&search);
    search.option = "--keep";
    for (size_t i = 0; i < settings->keeps.count; i++) {
        Pattern pattern;
        if (parse(settings, &settings->keeps.items[i], &pattern, error) < 0)
            return -1;
        search.pattern = &pattern;
        for (size_t each = 0; each < pattern.prefixes.count; each++)
            search_from(&search, pattern.prefixes.items[each]);
        pattern_free(&pattern);
    }
    return search.has_failed ? -1 : 0;
}
