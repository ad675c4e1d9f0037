#include "run/scratch_directories.h"

#include "base/copy.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "model/digest.h"
#include "run/inheritance.h"

#include <ctype.h>
#include <unistd.h>

struct Sentinel {
    char *variable;
    char *path;
    int held; /* or a directory made in its place could get its inode number */
    Digest contents;
    bool was_attempted;
};

static int fill(const Session *session, const char *path, const Anchored *seed, const char *option,
                Error *error)
{
    AUTO_FREE char *source = anchored_path(seed, session->settings->home);
    const int result = *seed->text ? copy_tree(source, path, session->workspace) : -ENOENT;
    return result < 0 ? FAIL_ERRNO(error, STAGE_SET_UP, result, "%s cannot copy the directory '%s'",
                                   option, seed->text)
                      : 0;
}

static int make_one(Session *session, const Anchored *request, bool is_sentinel,
                    StringList *environment, Error *error)
{
    static const char name_characters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    const char *const option = is_sentinel ? "--sentinel" : "--scratch";
    const size_t length = strspn(request->text, name_characters);
    const char *const rest = request->text + length;
    if (length == 0 || isdigit((unsigned char)request->text[0]) || (*rest && *rest != '='))
        return FAIL(error, STAGE_USAGE,
                    "%s takes VAR or VAR=SEED, such as HOME=tests/home, not '%s'", option,
                    request->text);
    AUTO_FREE char *variable = copy_prefix(request->text, length);
    AUTO_FREE char *path = format_text("%s/%s.d", session->workspace, variable);
    if (mkdir(path, 0755) < 0)
        return errno == EEXIST
                   ? FAIL(error, STAGE_USAGE,
                          "%s is given to --scratch or --sentinel more than once", variable)
                   : FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot make %s", path);
    if (*rest && fill(session, path, &(Anchored){rest + 1, request->directory}, option, error) < 0)
        return -1;

    if (same_text(variable, "HOME"))
        pin_tool_homes(session->settings->home, environment);
    environment_set(environment, variable, path);
    if (!is_sentinel) {
        policy_add_private_directory(session->settings->policy, path);
        return 0;
    }
    policy_add_sentinel(session->settings->policy, path);
    APPEND(
        session->sentinels, session->sentinel_count,
        (struct Sentinel){.variable = take_text(&variable), .path = take_text(&path), .held = -1});
    return 0;
}

int scratch_directories_make(Session *session, StringList *environment, Error *error)
{
    const RunSettings *const settings = session->settings;
    for (size_t i = 0; i < settings->scratches.count; i++)
        if (make_one(session, &settings->scratches.items[i], false, environment, error) < 0)
            return -1;
    for (size_t i = 0; i < settings->sentinels.count; i++)
        if (make_one(session, &settings->sentinels.items[i], true, environment, error) < 0)
            return -1;
    return 0;
}

int sentinels_note_start(Session *session, Error *error)
{
    for (size_t i = 0; i < session->sentinel_count; i++) {
        struct Sentinel *const sentinel = &session->sentinels[i];
        const int flags = O_PATH | O_DIRECTORY;
        sentinel->held = session->shadow ? shadow_open(session->shadow, sentinel->path, flags)
                                         : view_open(session->view, sentinel->path, flags);
        const int result = sentinel->held < 0 ? sentinel->held
                                              : digest_of_tree(sentinel->held, &sentinel->contents);
        if (result < 0)
            return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot read the sentinel for %s",
                              sentinel->variable);
    }
    return 0;
}

void sentinels_note_attempt(Session *session, const char *path)
{
    for (size_t i = 0; i < session->sentinel_count; i++)
        if (path_below(path, session->sentinels[i].path))
            session->sentinels[i].was_attempted = true;
}

static const char *state_of(const struct Sentinel *sentinel, const View *view)
{
    AUTO_CLOSE int now = view_open(view, sentinel->path, O_PATH | O_NOFOLLOW);
    struct stat original;
    struct stat present;
    if (now < 0 || fstat(now, &present) < 0)
        return "missing";
    if (fstat(sentinel->held, &original) < 0 || !same_inode(&original, &present))
        return "foreign";
    Digest contents;
    if (digest_of_tree(now, &contents) < 0 || !same_digest(&contents, &sentinel->contents))
        return "changed";
    return sentinel->was_attempted ? "attempted" : "intact";
}

void sentinels_record(Session *session)
{
    for (size_t i = 0; i < session->sentinel_count; i++) {
        const struct Sentinel *const sentinel = &session->sentinels[i];
        journal_add_sentinel(&session->journal,
                             (SentinelRecord){sentinel->variable, sentinel->path,
                                              .state = state_of(sentinel, session->view)});
    }
}

void sentinels_free(Session *session)
{
    for (size_t i = 0; i < session->sentinel_count; i++) {
        free(session->sentinels[i].variable);
        free(session->sentinels[i].path);
        close_descriptor(&session->sentinels[i].held);
    }
    free(session->sentinels);
    session->sentinels = NULL;
    session->sentinel_count = 0;
}
