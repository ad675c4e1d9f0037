#include "store/capture.h"

#include "base/clock.h"
#include "base/file.h"
#include "fs/reach.h"
#include "store/attributes.h"
#include "store/memo.h"

#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    SMALL_FILE = 64 * 1024, /* reading it again costs less than finding out whether one must */
    SECTOR = 512,
};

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

void saver_forget(ContentSaver *saver)
{
    for (MapEntry *entry = map_first(&saver->memos); entry; entry = map_next(entry))
        ((Memo *)map_value(entry))->is_reliable = false;
}

void saver_free(ContentSaver *saver)
{
    objects_close(&saver->objects);
    map_free(&saver->memos, free);
}
