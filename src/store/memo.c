#include "store/memo.h"

#include "base/clock.h"
#include "base/file.h"

#include <ctype.h>
#include <inttypes.h>

static Key key_of(const State *state)
{
    return (Key){&state->identity, sizeof state->identity};
}

const Memo *memo_find(const Map *memos, const State *state, const struct statx *info)
{
    const Memo *const memo = map_get(memos, key_of(state));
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

bool would_show_writes(const struct statx *info)
{
    return is_tick_over(&info->stx_ctime) && !is_mapped(info->stx_ino);
}

void memo_put(Map *memos, const State *state, const struct statx *info, bool is_reliable)
{
    Memo *const memo = NEW(Memo);
    *memo = (Memo){
        .changed = info->stx_ctime,
        .size = state->size,
        .content = state->content,
        .is_saved = state->is_saved,
        .is_reliable = is_reliable,
    };
    free(map_put(memos, key_of(state), memo));
}
