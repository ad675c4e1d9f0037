#include "store/put.h"

#include "base/file.h"
#include "base/pathname.h"
#include "fs/reach.h"
#include "store/attributes.h"

#include <stdio.h>
#include <unistd.h>

/* A directory that can be written in for as long as this lasts. */
typedef struct {
    int fd;
    TemporaryMode temporary;
} Parent;

static Parent open_parent(const FileRestorer *restorer, const char *path)
{
    AUTO_FREE char *directory = path_parent(path);
    const int fd = reach_path(restorer->view, directory);
    return (Parent){fd, fd < 0 ? NO_TEMPORARY_MODE : temporary_mode_add(fd, S_IWUSR | S_IXUSR)};
}

static void close_parent(Parent *parent)
{
    temporary_mode_undo(&parent->temporary);
    close_descriptor(&parent->fd);
}
#define AUTO_PARENT __attribute__((cleanup(close_parent)))

int put_nothing(const FileRestorer *restorer, const char *path, bool is_directory)
{
    AUTO_PARENT Parent parent = open_parent(restorer, path);
    const int flags = is_directory ? AT_REMOVEDIR : 0;
    return parent.fd < 0 ? parent.fd : or_errno(unlinkat(parent.fd, path_base(path), flags));
}

int put_directory(const FileRestorer *restorer, const char *path)
{
    AUTO_PARENT Parent parent = open_parent(restorer, path);
    return parent.fd < 0 ? parent.fd : or_errno(mkdirat(parent.fd, path_base(path), S_IRWXU));
}

static int set_attributes(const FileRestorer *restorer, int file, const State *state)
{
    AUTO_BUFFER Buffer attributes = {0};
    const int result = digest_is_set(&state->attributes)
                           ? objects_read(restorer->objects, &state->attributes, &attributes)
                           : 0;
    return result < 0 ? result : attributes_write(file, &attributes);
}

static void note_lack(MissingTraits *missing, Trait trait, int result)
{
    if (result == 0)
        return;
    missing->lacks[trait] = true;
    if (missing->code == 0)
        missing->code = result;
}

static bool is_as_old(const struct stat *info, const State *state)
{
    return info->st_mtim.tv_sec == state->modified.tv_sec &&
           info->st_mtim.tv_nsec == state->modified.tv_nsec;
}

/*
 * Does all it can. A new owner clears bits and attributes, so that comes first. Only a file's owner
 * may set its mode and times, so a refusal counts only where they are wrong.
 */
static int set_metadata(const FileRestorer *restorer, int file, const State *state,
                        MissingTraits *missing)
{
    const DescriptorPath path = descriptor_path(file);
    const struct timespec times[] = {state->accessed, state->modified};
    struct stat info;
    if (fstat(file, &info) < 0)
        return or_errno(-1);
    if (info.st_gid != state->group)
        note_lack(missing, TRAIT_GROUP,
                  or_errno(fchownat(file, "", (uid_t)-1, state->group, AT_EMPTY_PATH)));
    if (info.st_uid != state->owner)
        note_lack(missing, TRAIT_OWNER,
                  or_errno(fchownat(file, "", state->owner, (gid_t)-1, AT_EMPTY_PATH)));
    /* A program must not come back set-user-ID to somebody else. */
    const mode_t mode = state->mode & (missing->code == 0 ? ALLPERMS : ACCESSPERMS);
    note_lack(missing, TRAIT_ATTRIBUTES, set_attributes(restorer, file, state));
    const int permitted = S_ISLNK(info.st_mode) ? 0 : or_errno(chmod(path.text, mode));
    const int dated = or_errno(utimensat(AT_FDCWD, path.text, times, 0));
    if (fstat(file, &info) < 0)
        return or_errno(-1);
    if (info.st_mode != state->mode)
        note_lack(missing, TRAIT_MODE, permitted < 0 ? permitted : missing->code);
    if (S_ISREG(info.st_mode) && !is_as_old(&info, state))
        note_lack(missing, TRAIT_TIME, dated);
    return 0;
}

int put_metadata(const FileRestorer *restorer, const char *path, const State *state,
                 MissingTraits *missing)
{
    AUTO_CLOSE int file = reach_path(restorer->view, path);
    return file < 0 ? file : set_metadata(restorer, file, state, missing);
}

static bool may_write(int file)
{
    AUTO_TEMPORARY_MODE TemporaryMode temporary = temporary_mode_add(file, S_IWUSR);
    return faccessat(AT_FDCWD, descriptor_path(file).text, W_OK, AT_EACCESS) == 0;
}

static bool may_give_ownership(const State *state)
{
    return geteuid() == 0 ||
           (state->owner == geteuid() && (state->group == getegid() || group_member(state->group)));
}

bool put_needs_same_file(const FileRestorer *restorer, const char *path, const State *state)
{
    AUTO_PARENT Parent parent = open_parent(restorer, path);
    if (parent.fd < 0 || (may_give_ownership(state) && may_write(parent.fd) &&
                          !is_mount_root(parent.fd, path_base(path))))
        return false;
    AUTO_CLOSE int file = reach_entry(parent.fd, path_base(path));
    return file >= 0 && may_write(file);
}

int put_content(const FileRestorer *restorer, const char *path, const State *state)
{
    AUTO_CLOSE int file = reach_path(restorer->view, path);
    struct stat info;
    if (file < 0 || fstat(file, &info) < 0 || !S_ISREG(info.st_mode))
        return file < 0 ? file : -ESTALE;
    AUTO_CLOSE int fd = reach_open(file, O_WRONLY);
    const int result = fd < 0 ? fd : or_errno(ftruncate(fd, 0));
    return result < 0 ? result : objects_fill(restorer->objects, &state->content, fd);
}

/* Returns a descriptor of the new file. */
static int make_draft(const FileRestorer *restorer, int directory, const char *name,
                      const State *state)
{
    if (S_ISREG(state->mode)) {
        AUTO_CLOSE int fd = or_errno(
            openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
        const int result = fd < 0 ? fd : objects_fill(restorer->objects, &state->content, fd);
        return result < 0 ? result : take_descriptor(&fd);
    }
    const int result = S_ISLNK(state->mode)
                           ? symlinkat(state->target, directory, name)
                           : mknodat(directory, name, state->mode & S_IFMT, state->device_number);
    return result < 0 ? or_errno(-1) : reach_entry(directory, name);
}

/* It is the same each time, so that a restore clears away what a killed one left. */
static char *begin_draft(int parent, const char *path)
{
    const Digest digest = digest_of_bytes(path, strlen(path));
    char *const name = format_text(".unscathed-%.16s", digest_text(&digest).text);
    unlinkat(parent, name, 0);
    return name;
}

int put_file(const FileRestorer *restorer, const char *path, const State *state,
             MissingTraits *missing)
{
    AUTO_PARENT Parent parent = open_parent(restorer, path);
    if (parent.fd < 0)
        return parent.fd;
    AUTO_FREE char *name = begin_draft(parent.fd, path);
    AUTO_CLOSE int draft = make_draft(restorer, parent.fd, name, state);
    /* The bytes are worth having even with the wrong owner. */
    const int metadata_result = draft < 0 ? draft : set_metadata(restorer, draft, state, missing);
    const int moved =
        draft < 0 ? draft : or_errno(renameat(parent.fd, name, parent.fd, path_base(path)));
    if (moved < 0 && draft != -EEXIST)
        unlinkat(parent.fd, name, 0);
    return moved < 0 ? moved : metadata_result;
}

int put_moved(const FileRestorer *restorer, const char *path, const char *existing)
{
    AUTO_PARENT Parent from = open_parent(restorer, existing);
    AUTO_PARENT Parent to = open_parent(restorer, path);
    if (from.fd < 0 || to.fd < 0)
        return from.fd < 0 ? from.fd : to.fd;
    return or_errno(
        renameat2(from.fd, path_base(existing), to.fd, path_base(path), RENAME_NOREPLACE));
}

int put_link(const FileRestorer *restorer, const char *path, const char *existing)
{
    AUTO_CLOSE int file = reach_path(restorer->view, existing);
    AUTO_PARENT Parent parent = open_parent(restorer, path);
    if (file < 0 || parent.fd < 0)
        return file < 0 ? file : parent.fd;
    AUTO_FREE char *name = begin_draft(parent.fd, path);
    if (linkat(AT_FDCWD, descriptor_path(file).text, parent.fd, name, AT_SYMLINK_FOLLOW) < 0)
        return or_errno(-1);
    const int result = or_errno(renameat(parent.fd, name, parent.fd, path_base(path)));
    /* A rename between two names of one file leaves both. */
    unlinkat(parent.fd, name, 0);
    return result;
}
