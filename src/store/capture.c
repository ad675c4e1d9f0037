#include "store/capture.h"

#include "base/clock.h"
#include "base/file.h"
#include "fs/reach.h"
#include "store/attributes.h"

#include <ctype.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SMALL_FILE = 64 * 1024, /* reading it again costs less than finding out whether one must */
    SECTOR = 512,
};

/* The digest of a big file, so that one that is opened again and again is not reread. */
typedef struct {
    struct statx_timestamp changed;
    off_t size;
    Digest content;
    bool is_saved;
    bool is_reliable; /* any write since then would show in `changed` */
} Memo;

/* Returns the memo of a file whose size and time of change are as they were, else NULL. */
static const Memo *memo_find(const Map *memos, const State *state, const struct statx *info)
{
    const Memo *const memo = map_get(memos, identity_key(state));
    const bool matches = memo && memo->size == state->size &&
                         memo->changed.tv_sec == info->stx_ctime.tv_sec &&
                         memo->changed.tv_nsec == info->stx_ctime.tv_nsec;
    return matches ? memo : NULL;
}

/* A write in the same tick of the file system's clock as the last one leaves the same time. */
static bool is_tick_over(const struct statx_timestamp *changed)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    const Nanoseconds tick = changed->tv_nsec == 0 ? 2 * SECOND : 10 * MILLISECOND;
    return changed->tv_sec <= now.tv_sec &&
           (now.tv_sec - changed->tv_sec) * SECOND + now.tv_nsec - changed->tv_nsec > tick;
}

/* It goes by the inode number alone, since an overlay shows another device here. */
static bool shares_mapping(const char *pid, uint64_t inode)
{
    AUTO_FREE char *path = format_text("/proc/%s/maps", pid);
    AUTO_FREE char *number = format_text(" %" PRIu64 " ", inode);
    AUTO_BUFFER Buffer maps = {0};
    read_file_at(AT_FDCWD, path, SIZE_MAX, &maps);
    char *rest = maps.data;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const char *const permissions = strchr(line, ' ');
        if (permissions && strcspn(permissions, "s") == strlen(" rwx") && strstr(line, number))
            return true;
    }
    return false;
}

/* Only the first write to a page of a shared mapping changes the file's times. */
static bool is_mapped(uint64_t inode)
{
    AUTO_LIST StringList names = {0};
    if (list_directory_at(AT_FDCWD, "/proc", &names) < 0)
        return true;
    for (size_t i = 0; i < names.count; i++)
        if (isdigit((unsigned char)names.items[i][0]) && shares_mapping(names.items[i], inode))
            return true;
    return false;
}

/* Whether every write from now on will change the file's times. Ask before reading it. */
static bool would_show_writes(const struct statx *info)
{
    return is_tick_over(&info->stx_ctime) && !is_mapped(info->stx_ino);
}

static void memo_put(Map *memos, const State *state, const struct statx *info, bool is_reliable)
{
    Memo *const memo = NEW(Memo);
    *memo = (Memo){
        .changed = info->stx_ctime,
        .size = state->size,
        .content = state->content,
        .is_saved = state->is_saved,
        .is_reliable = is_reliable,
    };
    free(map_put(memos, identity_key(state), memo));
}

static struct timespec time_of(struct statx_timestamp time)
{
    return (struct timespec){time.tv_sec, time.tv_nsec};
}

static State state_of(const struct statx *info)
{
    const uint64_t born = (uint64_t)info->stx_btime.tv_sec * SECOND + info->stx_btime.tv_nsec;
    return (State){
        .mode = info->stx_mode,
        .owner = info->stx_uid,
        .group = info->stx_gid,
        .link_count = info->stx_nlink,
        .size = S_ISDIR(info->stx_mode) ? 0 : (off_t)info->stx_size,
        .device_number = makedev(info->stx_rdev_major, info->stx_rdev_minor),
        .modified = time_of(info->stx_mtime),
        .accessed = time_of(info->stx_atime),
        .identity = {makedev(info->stx_dev_major, info->stx_dev_minor), info->stx_ino,
                     info->stx_mask & STATX_BTIME ? (int64_t)born : 0},
    };
}

/* Returns -EAGAIN if the file has outgrown the buffer. */
static int take_small(const ContentSaver *saver, int fd, bool saves, State *state)
{
    char bytes[SMALL_FILE + 1];
    const int size = or_errno(TEMP_FAILURE_RETRY(pread(fd, bytes, sizeof bytes, 0)));
    if (size != state->size)
        return size < 0 ? size : -EAGAIN;
    state->content = digest_of_bytes(bytes, (size_t)size);
    return saves ? objects_add_bytes(saver->objects, &state->content, bytes, (size_t)size) : 0;
}

static int take_big(ContentSaver *saver, int fd, const struct statx *info, bool saves, State *state)
{
    const Memo *const memo = memo_find(&saver->memos, state, info);
    const bool is_of_use = memo && (memo->is_saved || !saves);
    if (is_of_use && memo->is_reliable) {
        state->content = memo->content;
        return 0;
    }
    /* Finding this out is worth it only for a file that has come up unchanged a second time. */
    const bool is_reliable = memo && would_show_writes(info);
    int result = is_of_use || !saves ? digest_of_file(fd, &state->content, &state->size) : 0;
    if (result == 0 && saves && !(is_of_use && same_digest(&memo->content, &state->content)))
        result = objects_add_file(saver->objects, fd, &state->content, &state->size);
    state->is_saved = saves;
    if (result == 0)
        memo_put(&saver->memos, state, info, is_reliable);
    return result;
}

static int take_content(ContentSaver *saver, int file, const struct statx *info, bool saves,
                        State *state)
{
    if (saves && (state->size > saver->largest_file || state->size > saver->room))
        return -EFBIG;
    AUTO_CLOSE int fd = reach_open(file, O_RDONLY);
    if (fd < 0)
        return fd;
    const bool has_holes = info->stx_blocks * SECTOR + info->stx_blksize <= info->stx_size;
    int result =
        state->size <= SMALL_FILE && !has_holes ? take_small(saver, fd, saves, state) : -EAGAIN;
    if (result == -EAGAIN)
        result = take_big(saver, fd, info, saves, state);
    if (result == 0 && saves)
        saver->room -= state->size;
    return result;
}

static int take_attributes(const ContentSaver *saver, int file, bool saves, State *state)
{
    AUTO_BUFFER Buffer attributes = {0};
    const int result = attributes_read(file, &attributes);
    if (result < 0 || attributes.length == 0)
        return result;
    state->attributes = digest_of_bytes(attributes.data, attributes.length);
    return saves ? objects_add_bytes(saver->objects, &state->attributes, attributes.data,
                                     attributes.length)
                 : 0;
}

static int take_all(ContentSaver *saver, int file, const struct statx *info, bool saves,
                    State *state)
{
    state_free(state);
    *state = state_of(info);
    int result = 0;
    if (S_ISREG(state->mode))
        result = take_content(saver, file, info, saves, state);
    else if (S_ISLNK(state->mode))
        result = read_link_at(file, "", &state->target);
    if (result == 0)
        result = take_attributes(saver, file, saves, state);
    state->is_saved = saves && result == 0;
    return result;
}

int capture(ContentSaver *saver, int file, Saving saving, State *ret_state)
{
    struct statx info;
    *ret_state = (State){0};
    if (file < 0)
        return file == -ENOENT ? 0 : file;
    if (statx(file, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &info) < 0)
        return or_errno(-1);
    if (saving == SAVE_NOTHING_UNREAD) {
        *ret_state = state_of(&info);
        return 0;
    }
    if (saving == SAVE_OR_FAIL)
        return take_all(saver, file, &info, true, ret_state);
    const bool may_save = saving == SAVE_IF_POSSIBLE && saver->objects;
    if (!may_save || take_all(saver, file, &info, true, ret_state) < 0)
        take_all(saver, file, &info, false, ret_state);
    return 0;
}

int capture_path(ContentSaver *saver, const View *view, const char *path, Saving saving,
                 State *ret_state)
{
    AUTO_CLOSE int file = reach_path(view, path);
    return capture(saver, file, saving, ret_state);
}

typedef struct {
    pid_t child; /* 0 once it is over */
    State state;
    struct statx info;
    bool is_done;
} EarlySave;

/* What it cannot vouch for is left to `capture`, as is a file that has changed by then. */
static _Noreturn void save_early(const ContentSaver *saver, int file, EarlySave *save)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    fatal_set_handler(NULL, NULL);
    /* Unlike the tracer, it can wait for somebody's lease to end. */
    close(open(descriptor_path(file).text, O_RDONLY | O_CLOEXEC));
    if (!is_tick_over(&save->info.stx_ctime))
        nanosleep(&(struct timespec){.tv_nsec = 20 * MILLISECOND}, NULL);
    const int fd = would_show_writes(&save->info) ? reach_open(file, O_RDONLY) : -1;
    save->is_done =
        fd >= 0 &&
        objects_add_file(saver->objects, fd, &save->state.content, &save->state.size) == 0 &&
        objects_sync(saver->objects) == 0;
    _exit(0);
}

static void free_early_save(void *item)
{
    const EarlySave *const save = item;
    if (save->child > 0 && kill(save->child, SIGKILL) == 0)
        waitpid(save->child, NULL, 0);
    munmap(item, sizeof *save);
}

pid_t saver_begin_early(ContentSaver *saver, int file)
{
    struct statx info;
    /* To read one that we may not is to change its mode for a while. */
    if (statx(file, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &info) < 0 ||
        !S_ISREG(info.stx_mode) || (off_t)info.stx_size > saver->largest_file ||
        faccessat(AT_FDCWD, descriptor_path(file).text, R_OK, AT_EACCESS) < 0)
        return 0;
    const State state = state_of(&info);
    EarlySave *save = map_get(&saver->early_saves, identity_key(&state));
    if (save && save->child == 0) {
        free_early_save(map_remove(&saver->early_saves, identity_key(&state)));
        return 0;
    }
    if (save || memo_find(&saver->memos, &state, &info))
        return save ? save->child : 0;
    save = mmap(NULL, sizeof *save, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (save == MAP_FAILED)
        return 0;
    *save = (EarlySave){.state = state, .info = info};
    const pid_t child = fork();
    if (child == 0)
        save_early(saver, file, save);
    map_put(&saver->early_saves, identity_key(&state), save);
    return save->child = child > 0 ? child : 0;
}

void saver_end_early(ContentSaver *saver, pid_t child)
{
    for (MapEntry *entry = map_first(&saver->early_saves); entry; entry = map_next(entry)) {
        EarlySave *const save = map_value(entry);
        if (save->child != child)
            continue;
        save->child = 0;
        save->state.is_saved = true;
        if (save->is_done)
            memo_put(&saver->memos, &save->state, &save->info, true);
    }
}

void saver_forget(ContentSaver *saver)
{
    for (MapEntry *entry = map_first(&saver->memos); entry; entry = map_next(entry))
        ((Memo *)map_value(entry))->is_reliable = false;
}

void saver_free(ContentSaver *saver)
{
    map_free(&saver->early_saves, free_early_save);
    objects_close(&saver->objects);
    map_free(&saver->memos, free);
}
