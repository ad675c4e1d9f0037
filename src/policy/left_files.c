/*
 * The store's directory "left" holds two kinds of file, each a series of texts that end in a NUL:
 *
 * - A list for each top, named by the digest of its path: the top, and then a stamp for each file
 *   that was left there. A stamp no longer fits once anyone changes or replaces its file.
 * - The claims of each run that is going, whose files cannot be stamped yet. The run holds a lock
 *   on them, so they count for nothing once it has been killed.
 *
 * A run turns its claims into stamps under a lock on the directory, which readers take too.
 */
#include "policy/left_files.h"

#include "base/file.h"
#include "base/map.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/reach.h"
#include "model/digest.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/file.h>
#include <time.h>

#define DIRECTORY "left"
#define CLAIMS "claims"

/* The first byte of a claim. */
typedef enum {
    CLAIM_FILE = '=',   /* its identity follows */
    CLAIM_MAKING = '+', /* for these two, a path follows */
    CLAIM_MADE = '-',
} ClaimKind;

typedef struct {
    Map files;    /* by identity */
    Map makings;  /* from a path to the number of calls that are making it now */
    off_t length; /* of what has been read */
} Claims;

struct LeftFiles {
    char *directory;
    char *claims_directory;
    Claims own;
    char *own_path; /* once there is a claim */
    int own_file;
    Map others;   /* from the name of a file to its Claims */
    Map stamps;   /* from each list that has been read */
    Map versions; /* from a top to the stamp that its list had when it was read */
    Map tops;
};

/* A file as it is now. */
typedef struct {
    int error; /* -ENOENT, or -EIO for any other; if it is set, the rest is not */
    char *identity;
    char *stamp;
    bool is_directory;
    struct statx_timestamp changed;
} FileState;

static void file_state_free(FileState *state)
{
    free(state->identity);
    free(state->stamp);
}
#define AUTO_FILE_STATE __attribute__((cleanup(file_state_free)))

/* `file` is an O_PATH descriptor, which this closes, or a negative errno. */
static FileState state_of(int file, const char *path)
{
    AUTO_CLOSE int fd = file;
    struct statx x;
    if (fd < 0 || statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &x) < 0)
        return (FileState){.error = fd == -ENOENT ? -ENOENT : -EIO};
    /* An inode's number is used again at once, so it takes the time of birth to tell two apart. */
    const bool has_birth = x.stx_mask & STATX_BTIME;
    const struct statx_timestamp none = {0};
    const struct statx_timestamp born = has_birth ? x.stx_btime : none;
    AUTO_FREE char *inode = format_text("%" PRIu64 " %" PRId64 ".%u", (uint64_t)x.stx_ino,
                                        (int64_t)born.tv_sec, born.tv_nsec);
    /* What is in a directory is judged file by file. */
    const bool ignores_contents = S_ISDIR(x.stx_mode) && has_birth;
    const struct statx_timestamp changed = ignores_contents ? none : x.stx_ctime;
    return (FileState){
        .identity = format_text("%u:%u %s", x.stx_dev_major, x.stx_dev_minor, inode),
        .stamp = format_text("%s %o %u:%u %" PRIu64 " %" PRId64 ".%u %s", inode, x.stx_mode,
                             x.stx_uid, x.stx_gid, ignores_contents ? 0 : (uint64_t)x.stx_size,
                             (int64_t)changed.tv_sec, changed.tv_nsec, path),
        .is_directory = S_ISDIR(x.stx_mode),
        .changed = x.stx_ctime,
    };
}

static FileState look_at(const char *path)
{
    return state_of(reach_path_untouched(host_view(), path), path);
}

/* Returns a descriptor that holds the lock, or a negative number. */
static int lock_directory(const char *directory, int operation)
{
    AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, operation)) == 0 ? take_descriptor(&fd) : -1;
}

/* Returns the text at *offset and moves past it, or returns NULL if it is not whole. */
static const char *next_text(const Buffer *texts, size_t *offset)
{
    const char *const text = buffer_text(texts) + *offset;
    const size_t size = strlen(text) + 1;
    if (*offset + size > texts->length)
        return NULL;
    *offset += size;
    return text;
}

static void append_text(Buffer *texts, const char *text)
{
    buffer_append(texts, text, strlen(text) + 1);
}

static void claims_add(Claims *claims, const char *claim)
{
    const Key key = text_key(*claim ? claim + 1 : "");
    const intptr_t makings = (intptr_t)map_get(&claims->makings, key);
    if (*claim == CLAIM_FILE)
        map_put(&claims->files, key, NULL);
    else if (*claim == CLAIM_MAKING || (*claim == CLAIM_MADE && makings > 1))
        map_put(&claims->makings, key, (void *)(makings + (*claim == CLAIM_MAKING ? 1 : -1)));
    else
        map_remove(&claims->makings, key);
}

static bool claims_cover(const Claims *claims, const char *path, const FileState *state)
{
    return map_contains(&claims->files, text_key(state->identity)) ||
           map_contains(&claims->makings, text_key(path));
}

static void claims_clear(Claims *claims)
{
    map_free(&claims->files, NULL);
    map_free(&claims->makings, NULL);
}

static void claims_free(void *claims)
{
    claims_clear(claims);
    free(claims);
}

static void read_new_claims(Claims *claims, int fd)
{
    enum {
        CHUNK_SIZE = 16384
    };
    AUTO_BUFFER Buffer texts = {0};
    for (ssize_t size; (size = pread(fd, buffer_reserve(&texts, CHUNK_SIZE), CHUNK_SIZE,
                                     claims->length + (off_t)texts.length)) > 0;)
        buffer_commit(&texts, (size_t)size);
    size_t offset = 0;
    for (const char *claim; (claim = next_text(&texts, &offset));)
        claims_add(claims, claim);
    claims->length += (off_t)offset;
}

/* It removes what killed runs claimed. */
static void read_other_runs(LeftFiles *files)
{
    AUTO_LIST StringList names = {0};
    Map going = {0};
    list_directory_at(AT_FDCWD, files->claims_directory, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(files->claims_directory, names.items[i]);
        if (same_optional(path, files->own_path))
            continue;
        AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) == 0) {
            unlink(path);
        } else if (fd >= 0 && errno == EWOULDBLOCK) {
            Claims *const known = map_remove(&files->others, text_key(names.items[i]));
            Claims *const claims = known ? known : NEW(Claims);
            read_new_claims(claims, fd);
            map_put(&going, text_key(names.items[i]), claims);
        }
    }
    map_free(&files->others, claims_free);
    files->others = going;
}

static char *list_path(const LeftFiles *files, const char *top)
{
    const Digest digest = digest_of_bytes(top, strlen(top));
    return path_join(files->directory, digest_text(&digest).text);
}

/* A stamp from an older list can stay, since it is as true as it was. */
static void read_list(LeftFiles *files, const char *top)
{
    AUTO_FREE char *path = list_path(files, top);
    AUTO_FILE_STATE FileState state = state_of(or_errno(open(path, O_PATH | O_CLOEXEC)), "");
    AUTO_BUFFER Buffer texts = {0};
    if (state.error || same_optional(map_get(&files->versions, text_key(top)), state.stamp) ||
        read_file_at(AT_FDCWD, path, INT_MAX, &texts) < 0)
        return;
    free(map_put(&files->versions, text_key(top), take_text(&state.stamp)));
    size_t offset = 0;
    for (const char *stamp; (stamp = next_text(&texts, &offset));)
        map_put(&files->stamps, text_key(stamp), NULL);
}

static bool is_own_or_stamped(const LeftFiles *files, const char *path, const FileState *state)
{
    return claims_cover(&files->own, path, state) ||
           map_contains(&files->stamps, text_key(state->stamp));
}

static bool is_claimed_by_others(const LeftFiles *files, const char *path, const FileState *state)
{
    for (const MapEntry *run = map_first(&files->others); run; run = map_next(run))
        if (claims_cover(map_value(run), path, state))
            return true;
    return false;
}

/* Returns 1 if the file is a run's, 0 if it is not, or -ENOENT. */
static int is_a_runs(LeftFiles *files, const char *top, const char *path)
{
    AUTO_FILE_STATE FileState first = look_at(path);
    if (first.error)
        return first.error == -ENOENT ? -ENOENT : 0;
    if (is_own_or_stamped(files, path, &first))
        return 1;
    AUTO_CLOSE int lock = lock_directory(files->directory, LOCK_SH);
    if (lock < 0)
        return 0;
    /* A claim comes before its change, so it is read after the look. No run ends in between. */
    AUTO_FILE_STATE FileState state = look_at(path);
    if (state.error)
        return state.error == -ENOENT ? -ENOENT : 0;
    read_other_runs(files);
    read_list(files, top);
    return is_own_or_stamped(files, path, &state) || is_claimed_by_others(files, path, &state);
}

bool left_files_cover(LeftFiles *files, const char *top, const char *path)
{
    int answer = is_a_runs(files, top, top);
    if (answer <= 0)
        return answer == -ENOENT && map_contains(&files->tops, text_key(top));
    AUTO_FREE char *nearest = copy_text(path);
    while (!same_text(nearest, top) && (answer = is_a_runs(files, top, nearest)) == -ENOENT)
        path_climb(nearest);
    return answer != 0;
}

void left_files_use(LeftFiles *files, const char *top)
{
    map_put(&files->tops, text_key(top), NULL);
}

void left_files_list(const LeftFiles *files, const View *view, StringList *paths)
{
    for (const MapEntry *top = map_first(&files->tops); top; top = map_next(top)) {
        AUTO_CLOSE int file = reach_path_untouched(view, map_key_text(top));
        if (file >= 0)
            list_add(paths, map_key_text(top));
    }
}

static void open_own_claims(LeftFiles *files)
{
    files->own_path = path_join(files->claims_directory, "XXXXXX");
    mkdir(files->directory, S_IRWXU);
    mkdir(files->claims_directory, S_IRWXU);
    /* No reader may see the file before it is locked. */
    AUTO_CLOSE int lock = lock_directory(files->directory, LOCK_EX);
    files->own_file = lock < 0 ? -1 : mkostemp(files->own_path, O_CLOEXEC);
    if (files->own_file >= 0)
        flock(files->own_file, LOCK_EX);
}

static void withdraw_own_claims(LeftFiles *files)
{
    if (files->own_file >= 0)
        unlink(files->own_path);
    close_descriptor(&files->own_file);
}

static void add_claim(LeftFiles *files, ClaimKind kind, const char *text)
{
    AUTO_FREE char *claim = format_text("%c%s", kind, text);
    claims_add(&files->own, claim);
    if (!files->own_path)
        open_own_claims(files);
    if (files->own_file >= 0 && write_all(files->own_file, claim, strlen(claim) + 1) < 0)
        withdraw_own_claims(files);
}

static void claim_file(LeftFiles *files, const char *path)
{
    AUTO_FILE_STATE FileState state = look_at(path);
    if (!state.error && !map_contains(&files->own.files, text_key(state.identity)))
        add_claim(files, CLAIM_FILE, state.identity);
}

void left_files_claim(LeftFiles *files, const char *path, bool is_tree)
{
    AUTO_LIST StringList below = {0};
    claim_file(files, path);
    if (is_tree)
        reach_list_tree(host_view(), path, &below);
    for (size_t i = 0; i < below.count; i++) {
        AUTO_FREE char *inner = path_join(path, below.items[i]);
        claim_file(files, inner);
    }
}

void left_files_begin_making(LeftFiles *files, const char *path)
{
    add_claim(files, CLAIM_MAKING, path);
}

void left_files_end_making(LeftFiles *files, const char *path, bool succeeded)
{
    if (succeeded)
        claim_file(files, path);
    add_claim(files, CLAIM_MADE, path);
}

/* File times move in ticks, and a change within the tick of the last one would not show. */
static void await_tick_after(struct statx_timestamp time)
{
    enum {
        MOST_PAUSES = 20,
        PAUSE_NANOSECONDS = 1000000
    };
    struct timespec now;
    for (int i = 0; i < MOST_PAUSES && clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 &&
                    now.tv_sec == time.tv_sec && now.tv_nsec <= (long)time.tv_nsec;
         i++)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
}

/* It does not go into other people's directories. */
static void append_stamps(Buffer *texts, const LeftFiles *files, const char *top)
{
    AUTO_LIST StringList paths = {0};
    list_add(&paths, top);
    for (size_t i = 0; i < paths.count; i++) {
        const char *const path = paths.items[i];
        AUTO_FILE_STATE FileState state = state_of(reach_path(host_view(), path), path);
        if (state.error ||
            (!is_own_or_stamped(files, path, &state) && !is_claimed_by_others(files, path, &state)))
            continue;
        append_text(texts, state.stamp);
        await_tick_after(state.changed);
        AUTO_CLOSE int directory = state.is_directory ? reach_path(host_view(), path) : -1;
        AUTO_LIST StringList names = {0};
        if (directory >= 0)
            reach_list(directory, &names);
        for (size_t each = 0; each < names.count; each++)
            list_add_owned(&paths, path_join(path, names.items[each]));
    }
}

/* A list that is cut short only protects more, so it needs no care against a crash. */
static void write_list(LeftFiles *files, const char *top)
{
    AUTO_FREE char *path = list_path(files, top);
    AUTO_BUFFER Buffer stamps = {0};
    read_list(files, top);
    append_stamps(&stamps, files, top);
    unlink(path);
    AUTO_CLOSE int fd = stamps.length > 0
                            ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)
                            : -1;
    if (fd >= 0 && write_all(fd, top, strlen(top) + 1) == 0)
        write_all(fd, stamps.data, stamps.length);
}

void left_files_settle(LeftFiles *files)
{
    AUTO_CLOSE int lock = files->own_path ? lock_directory(files->directory, LOCK_EX) : -1;
    if (lock < 0)
        return;
    read_other_runs(files);
    for (const MapEntry *top = map_first(&files->tops); top; top = map_next(top))
        write_list(files, map_key_text(top));
    withdraw_own_claims(files);
}

void left_files_prune(const char *store)
{
    LeftFiles *const files = left_files_new(store);
    AUTO_CLOSE int lock = lock_directory(files->directory, LOCK_EX);
    AUTO_LIST StringList names = {0};
    if (lock >= 0) {
        read_other_runs(files);
        list_directory_at(lock, ".", &names);
    }
    for (size_t i = 0; i < names.count; i++) {
        AUTO_BUFFER Buffer top = {0};
        struct stat info;
        read_file_at(lock, names.items[i], PATH_MAX, &top);
        if (lstat(buffer_text(&top), &info) < 0)
            unlinkat(lock, names.items[i], 0);
    }
    left_files_free(files);
}

LeftFiles *left_files_new(const char *store)
{
    LeftFiles *const files = NEW(LeftFiles);
    files->directory = path_join(store, DIRECTORY);
    files->claims_directory = path_join(files->directory, CLAIMS);
    files->own_file = -1;
    return files;
}

void left_files_free(LeftFiles *files)
{
    if (!files)
        return;
    withdraw_own_claims(files);
    free(files->directory);
    free(files->claims_directory);
    free(files->own_path);
    claims_clear(&files->own);
    map_free(&files->others, claims_free);
    map_free(&files->stamps, NULL);
    map_free(&files->versions, free);
    map_free(&files->tops, NULL);
    free(files);
}
