#include "store/objects.h"

#include "base/clone.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_PREFIX "draft-"

enum {
    NEW_FILE = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
    PRIVATE_FILE = 0600,
    /* Most runs save fewer small contents than this, and so never have to read the packs. */
    MOST_UNPACKED = 256,
};

struct Objects {
    int directory;
    Packs packs;
    unsigned unpacked_count;
    Map unsynced; /* the names of the files that hold what was added. Our own pack is synced each
                     time. */
    Map synced;   /* those of them that are known to be on disk under their names */
};

static int open_locked(const char *store, int lock, Objects **ret_objects)
{
    AUTO_FREE char *path = path_join(store, "objects");
    if (mkdir(path, S_IRWXU) < 0 && errno != EEXIST)
        return or_errno(-1);
    AUTO_CLOSE int directory = or_errno(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const int result =
        directory < 0 ? directory : or_errno(TEMP_FAILURE_RETRY(flock(directory, lock)));
    if (result < 0)
        return result;
    Objects *const objects = *ret_objects = NEW(Objects);
    objects->packs = PACKS_IN(directory);
    objects->directory = take_descriptor(&directory);
    return 0;
}

int objects_open(const char *store, Objects **ret_objects)
{
    return open_locked(store, LOCK_SH, ret_objects);
}

int objects_open_alone(const char *store, Objects **ret_objects)
{
    return open_locked(store, LOCK_EX | LOCK_NB, ret_objects);
}

void objects_close(Objects **slot)
{
    if (!*slot)
        return;
    packs_free(&(*slot)->packs);
    map_free(&(*slot)->unsynced, NULL);
    map_free(&(*slot)->synced, NULL);
    close_descriptor(&(*slot)->directory);
    free(*slot);
    *slot = NULL;
}

static int open_file(const Objects *objects, const Digest *digest)
{
    return or_errno(openat(objects->directory, digest_text(digest).text, O_RDONLY | O_CLOEXEC));
}

/* A file of its own counts before any packed copy. */
static int open_checked_file(const Objects *objects, const Digest *digest)
{
    AUTO_CLOSE int fd = open_file(objects, digest);
    Digest found;
    off_t size;
    const int result = fd < 0 ? fd : digest_of_file(fd, &found, &size);
    if (result < 0)
        return result;
    return same_digest(&found, digest) ? take_descriptor(&fd) : -EBADMSG;
}

int objects_check(Objects *objects, const Digest *digest)
{
    if (!digest_is_set(digest))
        return 0;
    AUTO_CLOSE int fd = open_checked_file(objects, digest);
    AUTO_BUFFER Buffer packed = {0};
    return fd == -ENOENT ? packs_read(&objects->packs, digest, &packed) : fd < 0 ? fd : 0;
}

int objects_check_state(Objects *objects, const State *state)
{
    const int result = state->is_saved ? objects_check(objects, &state->content) : -ENODATA;
    return result < 0 ? result : objects_check(objects, &state->attributes);
}

const char *objects_fault(int code)
{
    if (code == -ENODATA)
        return "was not saved";
    return code == -EBADMSG ? "is damaged" : code == -ENOENT ? "is missing" : "cannot be read";
}

bool objects_starts_with(Objects *objects, const Digest *digest, size_t size, const Digest *start)
{
    AUTO_CLOSE int fd = open_checked_file(objects, digest);
    AUTO_BUFFER Buffer packed = {0};
    if (fd == -ENOENT)
        packs_read(&objects->packs, digest, &packed);
    if (size > (fd < 0 ? packed.length : (size_t)lseek(fd, 0, SEEK_END)))
        return false;
    void *const mapped =
        fd >= 0 && size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    if (mapped == MAP_FAILED)
        return false;
    const Digest found = digest_of_bytes(mapped ? mapped : buffer_text(&packed), size);
    if (mapped)
        munmap(mapped, size);
    return same_digest(&found, start);
}

int objects_read(Objects *objects, const Digest *digest, Buffer *out)
{
    AUTO_CLOSE int fd = open_checked_file(objects, digest);
    if (fd == -ENOENT)
        return packs_read(&objects->packs, digest, out);
    return fd < 0 ? fd : read_file_at(objects->directory, digest_text(digest).text, SIZE_MAX, out);
}

static int write_packed(Objects *objects, const Digest *digest, int to)
{
    AUTO_BUFFER Buffer packed = {0};
    const int result = packs_read(&objects->packs, digest, &packed);
    return result < 0 ? result : write_all(to, packed.data, packed.length);
}

int objects_send(Objects *objects, const Digest *digest, int to)
{
    AUTO_CLOSE int fd = open_checked_file(objects, digest);
    return fd == -ENOENT ? write_packed(objects, digest, to) : fd < 0 ? fd : copy_contents(fd, to);
}

int objects_fill(Objects *objects, const Digest *digest, int file)
{
    AUTO_CLOSE int fd = open_file(objects, digest);
    if (fd == -ENOENT)
        return write_packed(objects, digest, file);
    return fd < 0 ? fd : clone_contents(fd, file);
}

typedef struct {
    int fd;
    char name[32];
} ObjectDraft;

static ObjectDraft begin_draft(int directory)
{
    ObjectDraft draft = {.fd = -EEXIST};
    for (unsigned i = 0; draft.fd == -EEXIST; i++) {
        snprintf(draft.name, sizeof draft.name, DRAFT_PREFIX "%d-%u", getpid(), i);
        draft.fd = or_errno(openat(directory, draft.name, NEW_FILE, PRIVATE_FILE));
    }
    return draft;
}

static int note_added(Objects *objects, const char *name, int result)
{
    if (result == 0 && !map_contains(&objects->synced, text_key(name)))
        map_put(&objects->unsynced, text_key(name), NULL);
    return result;
}

/* It takes the place only of an object that is damaged, since a sound one may be on disk. */
static int end_draft(Objects *objects, const ObjectDraft *draft, const Digest *digest, int result)
{
    const DigestText name = digest_text(digest);
    if (close(draft->fd) < 0 && result == 0)
        result = or_errno(-1);
    AUTO_CLOSE int sound = result == 0 ? open_checked_file(objects, digest) : -1;
    if (result == 0 && sound < 0) {
        map_remove(&objects->synced, text_key(name.text));
        result = or_errno(renameat(objects->directory, draft->name, objects->directory, name.text));
    }
    if (result < 0 || sound >= 0)
        unlinkat(objects->directory, draft->name, 0);
    return note_added(objects, name.text, result);
}

int objects_add_bytes(Objects *objects, const Digest *digest, const void *bytes, size_t size)
{
    AUTO_CLOSE int fd = open_checked_file(objects, digest);
    if (fd >= 0)
        return note_added(objects, digest_text(digest).text, 0);
    const bool packs = objects->packs.is_indexed || objects->unpacked_count >= MOST_UNPACKED;
    if (fd == -ENOENT && size <= LARGEST_PACKED && packs) {
        AUTO_BUFFER Buffer packed = {0};
        int result = packs_read(&objects->packs, digest, &packed);
        if (result == -ENOENT) {
            result = packs_add(&objects->packs, digest, bytes, size);
            if (result < 0)
                return result;
        }
        if (result == 0)
            return note_added(objects, packs_name_of(&objects->packs, digest), 0);
    }
    objects->unpacked_count++;
    const ObjectDraft draft = begin_draft(objects->directory);
    return draft.fd < 0 ? draft.fd
                        : end_draft(objects, &draft, digest, write_all(draft.fd, bytes, size));
}

int objects_add_file(Objects *objects, int fd, Digest *ret_digest, off_t *ret_size)
{
    const ObjectDraft draft = begin_draft(objects->directory);
    if (draft.fd < 0)
        return draft.fd;
    int result = clone_contents(fd, draft.fd);
    /* The disk can work while the hash is taken. Whether it did is for a later sync to say. */
    sync_file_range(draft.fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (result == 0)
        result = digest_of_file(draft.fd, ret_digest, ret_size);
    return end_draft(objects, &draft, ret_digest, result);
}

int objects_sync(Objects *objects)
{
    int result = objects->packs.own < 0 ? 0 : or_errno(fdatasync(objects->packs.own));
    for (const MapEntry *entry = map_first(&objects->unsynced); entry && result == 0;
         entry = map_next(entry)) {
        AUTO_CLOSE int fd =
            or_errno(openat(objects->directory, map_key_text(entry), O_RDONLY | O_CLOEXEC));
        result = fd < 0 ? fd : or_errno(fdatasync(fd));
        map_put(&objects->synced, text_key(map_key_text(entry)), NULL);
    }
    if (result == 0 && map_count(&objects->unsynced) > 0)
        result = or_errno(fsync(objects->directory));
    map_free(&objects->unsynced, NULL);
    return result;
}

bool objects_only_pack_is_unsynced(const Objects *objects, int *ret_pack)
{
    *ret_pack = objects->packs.own;
    return map_count(&objects->unsynced) == 0;
}

static bool is_unwanted_file(const char *name, const Map *wanted)
{
    Digest digest;
    return digest_parse(name, &digest) ? !map_contains(wanted, (Key){&digest, sizeof digest})
                                       : after_prefix(name, DRAFT_PREFIX) != NULL;
}

static int remove_file(int directory, const char *name, Dropped *dropped)
{
    struct stat info;
    if (fstatat(directory, name, &info, AT_SYMLINK_NOFOLLOW) < 0 ||
        unlinkat(directory, name, 0) < 0)
        return or_errno(-1);
    dropped->count++;
    dropped->bytes += (uint64_t)info.st_size;
    return 0;
}

int objects_sweep(Objects *objects, Map *wanted, Dropped *dropped)
{
    AUTO_LIST StringList names = {0};
    int result = list_directory_at(objects->directory, ".", &names);
    for (size_t i = 0; i < names.count && result == 0; i++)
        if (is_unwanted_file(names.items[i], wanted))
            result = remove_file(objects->directory, names.items[i], dropped);
    for (size_t i = 0; i < names.count && result == 0; i++)
        if (after_prefix(names.items[i], PACK_PREFIX))
            result = pack_thin_out(objects->directory, names.items[i], wanted, dropped);
    return result;
}
