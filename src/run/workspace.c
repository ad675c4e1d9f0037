#include "run/workspace.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/tree.h"

#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Tests bind Unix sockets below TMPDIR, and those names end at 108 bytes. */
enum {
    LONGEST_PARENT = 32
};

static int make_in(const char *parent, Workspace *workspace)
{
    AUTO_FREE char *real = parent && parent[0] == '/' ? realpath(parent, NULL) : NULL;
    if (!real)
        return -ENOENT;
    AUTO_FREE char *path = path_join(real, "unsc.XXXXXX");
    if (!mkdtemp(path))
        return or_errno(-1);
    workspace->path = take_text(&path);
    return 0;
}

static int furnish(Workspace *workspace)
{
    workspace->temp = path_join(workspace->path, "tmp");
    AUTO_FREE char *keeper = path_join(workspace->path, "lock");
    /* It also stops a test that prunes empty parents, such as os.removedirs, from coming here. */
    workspace->lock = open(keeper, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (workspace->lock >= 0)
        flock(workspace->lock, LOCK_EX); /* where there are no locks, gc leaves it alone */
    if (workspace->lock < 0 || mkdir(workspace->temp, S_IRWXU) < 0 ||
        chmod(workspace->temp, S_IRWXU) < 0)
        return or_errno(-1);
    /* Root's tests may become another user, who could write to /tmp too. */
    if (geteuid() == 0 && (chmod(workspace->path, 0711) < 0 || chmod(workspace->temp, 01777) < 0))
        return or_errno(-1);
    return 0;
}

int workspace_make(const StringList *environment, Workspace *ret_workspace, Error *error)
{
    const char *const inherited = environment_get(environment, "TMPDIR");
    const bool is_short = inherited && strlen(inherited) <= LONGEST_PARENT;
    const char *const parents[] = {is_short ? inherited : NULL, "/tmp", inherited, "/var/tmp"};
    int result = -ENOENT;
    *ret_workspace = (Workspace){.lock = -1};
    for (size_t i = 0; result < 0 && i < COUNT_OF(parents); i++)
        if (parents[i])
            result = make_in(parents[i], ret_workspace);
    if (result == 0)
        result = furnish(ret_workspace);
    if (result < 0)
        return FAIL(error, STAGE_SET_UP,
                    "cannot make a private temp directory: %s; set TMPDIR to a writable directory",
                    strerror(-result));
    return 0;
}

int workspace_remove(Workspace *workspace, Error *error)
{
    const int result = workspace->path ? remove_tree(workspace->path) : 0;
    if (result < 0)
        error_describe(error, STAGE_CLEAN_UP, "cannot remove %s: %s; remove it by hand",
                       workspace->path, strerror(-result));
    if (workspace->path)
        close_descriptor(&workspace->lock);
    free(workspace->path);
    free(workspace->temp);
    *workspace = (Workspace){0};
    return result < 0 ? -1 : 0;
}
