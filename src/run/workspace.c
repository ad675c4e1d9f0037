#include "run/workspace.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"

#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#define PREFIX "unsc."
#define LOCK_FILE "lock"

/* Tests bind Unix sockets below TMPDIR, and those names end at 108 bytes. So it is PARENT/7Kq/t. */
#define TEMP_NAME "t"
enum {
    LONGEST_PARENT = 32,
    NAME_LENGTH = 3,
    MOST_DRAWS = 100,
};

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
/* For each place in the name. They make no word that a suite would use as a fixed name. */
static const char *const alphabets[NAME_LENGTH] = {"0123456789", CAPITALS,
                                                   CAPITALS "abcdefghijklmnopqrstuvwxyz"};

static bool is_short_name(const char *name)
{
    for (size_t i = 0; i < NAME_LENGTH; i++)
        if (!name[i] || !strchr(alphabets[i], name[i]))
            return false;
    return name[NAME_LENGTH] == '\0';
}

/* Returns NULL if it could not make one. */
static char *make_with_short_name(const char *parent)
{
    uint8_t drawn[NAME_LENGTH];
    for (int draws = 0; draws < MOST_DRAWS; draws++) {
        char name[NAME_LENGTH + 1] = {0};
        if (getrandom(drawn, sizeof drawn, GRND_NONBLOCK) != sizeof drawn)
            return NULL;
        for (size_t i = 0; i < NAME_LENGTH; i++)
            name[i] = alphabets[i][drawn[i] % strlen(alphabets[i])];
        AUTO_FREE char *path = path_join(parent, name);
        if (mkdir(path, S_IRWXU) == 0)
            return take_text(&path);
        if (errno != EEXIST)
            return NULL;
    }
    return NULL;
}

static int make_in(const char *parent, Workspace *workspace)
{
    AUTO_FREE char *real = parent && parent[0] == '/' ? path_real(parent) : NULL;
    if (!real)
        return -ENOENT;
    workspace->path = make_with_short_name(real);
    if (workspace->path)
        return 0;
    /* There are few enough short names for another user to take them all. */
    AUTO_FREE char *path = path_join(real, PREFIX "XXXXXX");
    if (!mkdtemp(path))
        return or_errno(-1);
    workspace->path = take_text(&path);
    return 0;
}

/* What the lock file holds, so that gc takes no other directory, and no copy, for a workspace. */
static char *signature_of(const char *path)
{
    const char *const name = path_base(path);
    return format_text("%s%s", is_short_name(name) ? PREFIX : "", name);
}

static int make_lock_and_temp(Workspace *workspace)
{
    workspace->temp = path_join(workspace->path, TEMP_NAME);
    AUTO_FREE char *lock_path = path_join(workspace->path, LOCK_FILE);
    /* It also stops a test that prunes empty parents, such as os.removedirs, from coming here. */
    workspace->lock = open(lock_path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    /* It gets its signature only once it is locked. Without that, gc leaves it alone. */
    AUTO_FREE char *signature = signature_of(workspace->path);
    if (workspace->lock >= 0 && flock(workspace->lock, LOCK_EX) == 0)
        write_all(workspace->lock, signature, strlen(signature));
    if (workspace->lock < 0 || mkdir(workspace->temp, S_IRWXU) < 0 ||
        chmod(workspace->temp, S_IRWXU) < 0)
        return or_errno(-1);
    /* Root's tests may become another user, who could write to /tmp too. */
    if (geteuid() == 0 && (chmod(workspace->path, 0711) < 0 || chmod(workspace->temp, 01777) < 0))
        return or_errno(-1);
    return 0;
}

/* The run gets the real path, which a symbolic link can make longer than the given one. */
static bool is_short(const char *directory)
{
    AUTO_FREE char *real = directory ? path_real(directory) : NULL;
    return real && strlen(real) <= LONGEST_PARENT && strlen(real) <= strlen(directory);
}

int workspace_make(const StringList *environment, Workspace *ret_workspace, Error *error)
{
    const char *const inherited = environment_get(environment, "TMPDIR");
    const char *const parents[] = {is_short(inherited) ? inherited : NULL, "/tmp", inherited,
                                   "/var/tmp"};
    int result = -ENOENT;
    *ret_workspace = (Workspace){.lock = -1};
    for (size_t i = 0; result < 0 && i < COUNT_OF(parents); i++)
        if (parents[i])
            result = make_in(parents[i], ret_workspace);
    if (result == 0)
        result = make_lock_and_temp(ret_workspace);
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

/* Returns its lock, now held by us, or -1 for a live run's, another user's, or a look-alike. */
static int claim_abandoned(const char *path)
{
    AUTO_CLOSE int directory = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat info;
    if (directory < 0 || fstat(directory, &info) < 0 || info.st_uid != geteuid() ||
        fstatat(directory, LOCK_FILE, &info, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(info.st_mode))
        return -1;
    AUTO_FREE char *expected = signature_of(path);
    AUTO_BUFFER Buffer signature = {0};
    if (read_file_at(directory, LOCK_FILE, strlen(expected) + 1, &signature) < 0 ||
        !same_text(buffer_text(&signature), expected))
        return -1;
    AUTO_CLOSE int lock = openat(directory, LOCK_FILE, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    return lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0 ? take_descriptor(&lock) : -1;
}

static int clear_in(const char *parent, uint64_t *count, Error *error)
{
    AUTO_LIST StringList names = {0};
    list_directory_at(AT_FDCWD, parent, &names);
    int status = 0;
    for (size_t i = 0; i < names.count; i++) {
        if (!is_short_name(names.items[i]) && !after_prefix(names.items[i], PREFIX))
            continue;
        Workspace workspace = {.path = path_join(parent, names.items[i])};
        workspace.lock = claim_abandoned(workspace.path);
        if (workspace.lock < 0)
            free(workspace.path);
        else if (workspace_remove(&workspace, error) < 0)
            status = -1;
        else
            ++*count;
    }
    return status;
}

int workspace_clear_abandoned(const StringList *environment, uint64_t *ret_count, Error *error)
{
    const char *const parents[] = {environment_get(environment, "TMPDIR"), "/tmp", "/var/tmp"};
    int status = 0;
    *ret_count = 0;
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        if (parents[i] && parents[i][0] == '/' && clear_in(parents[i], ret_count, error) < 0)
            status = -1;
    return status;
}
