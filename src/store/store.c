#include "store/store.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"
#include "store/inventory.h"
#include "store/log.h"
#include "store/log_run.h"

#include <sys/file.h>

#define FORMAT_FILE "format"
#define FORMAT_LINE "unscathed-store 1"
#define RUNS "runs"
#define INVENTORY_FILE "inventory.json"

enum {
    PRIVATE_DIRECTORY = 0700,
    PRIVATE_FILE = 0600,
    LONGEST_FORMAT_FILE = 256,
    MICROSECONDS = 1000000,
};

char *store_default_path(const char *home)
{
    /* The XDG specification says to ignore a relative value. */
    const char *const state = getenv("XDG_STATE_HOME");
    AUTO_FREE char *path = state && state[0] == '/' ? path_join(state, "unscathed")
                                                    : path_join(home, ".local/state/unscathed");
    return path_canonical("/", path, true);
}

static char *run_directory(const char *store, const char *id)
{
    return format_text("%s/" RUNS "/%s", store, id);
}

char *store_inventory_path(const char *store, const char *id)
{
    return format_text("%s/" RUNS "/%s/" INVENTORY_FILE, store, id);
}

/* A store without the file passes: it is new, or another run is just making it. */
static int check_format(const char *store, Stage stage, Error *error)
{
    AUTO_FREE char *path = path_join(store, FORMAT_FILE);
    AUTO_BUFFER Buffer text = {0};
    const int result = read_file_at(AT_FDCWD, path, LONGEST_FORMAT_FILE, &text);
    if (result == -ENOENT)
        return 0;
    if (result < 0 && result != -EFBIG)
        return FAIL_ERRNO(error, stage, result, "cannot read %s", path);
    buffer_truncate(&text, strcspn(buffer_text(&text), "\r\n"));
    if (!same_text(buffer_text(&text), FORMAT_LINE))
        return FAIL(error, stage,
                    "%s says '%.40s', and this unscathed knows only '" FORMAT_LINE
                    "'; upgrade it, or choose another directory with --store",
                    path, buffer_text(&text));
    return 0;
}

static int write_format(const char *store)
{
    if (path_exists_in(store, FORMAT_FILE))
        return 0;
    AUTO_CLOSE int draft = open_nameless_file(store);
    if (draft < 0)
        return draft;
    AUTO_FREE char *path = path_join(store, FORMAT_FILE);
    const int result = write_all(draft, FORMAT_LINE "\n", strlen(FORMAT_LINE "\n"));
    return result < 0 ? result : publish_file(draft, path, PRIVATE_FILE);
}

int store_prepare(const char *store, Error *error)
{
    AUTO_FREE char *runs = path_join(store, RUNS);
    int result = make_directories(store, PRIVATE_DIRECTORY);
    if (result == 0 && check_format(store, STAGE_SET_UP, error) < 0)
        return -1;
    if (result == 0)
        result = write_format(store);
    if (result == 0)
        result = make_directories(runs, PRIVATE_DIRECTORY);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot make the store %s", store);
    return 0;
}

/* Of one width and in UTC, so that ids sort by time. */
static char *id_at(int64_t microseconds)
{
    const time_t seconds = microseconds / MICROSECONDS;
    struct tm parts = {0};
    char date[32];
    gmtime_r(&seconds, &parts);
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", &parts);
    return format_text("%s-%06d", date, (int)(microseconds % MICROSECONDS));
}

int store_begin_run(const char *store, struct timespec started, char **ret_id, Error *error)
{
    /* Whoever makes the directory has the id, and the other takes the next microsecond. */
    for (int64_t time = started.tv_sec * MICROSECONDS + started.tv_nsec / 1000;; time++) {
        AUTO_FREE char *id = id_at(time);
        AUTO_FREE char *directory = run_directory(store, id);
        if (mkdir(directory, PRIVATE_DIRECTORY) == 0) {
            *ret_id = take_text(&id);
            return 0;
        }
        if (errno != EEXIST)
            return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot add a run to the store %s",
                              store);
    }
}

time_t store_run_started(const char *id)
{
    struct tm parts = {0};
    const char *const rest = strptime(id, "%Y%m%d-%H%M%S-", &parts);
    const bool is_id = rest && strlen(id) == strlen("20261225-100000-123456") &&
                       rest[strspn(rest, "0123456789")] == '\0';
    return is_id ? timegm(&parts) : -1;
}

static int open_run(const char *store, const char *id)
{
    AUTO_FREE char *directory = run_directory(store, id);
    return or_errno(open(directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

int store_hold_run(const char *store, const char *id)
{
    AUTO_FREE char *directory = run_directory(store, id);
    /* Until it is held it looks abandoned, and gc may take it. */
    do {
        AUTO_CLOSE int fd = open_run(store, id);
        if (fd >= 0 && flock(fd, LOCK_EX) == 0 && access(directory, F_OK) == 0)
            return take_descriptor(&fd);
    } while (mkdir(directory, PRIVATE_DIRECTORY) == 0);
    return -1;
}

bool store_run_is_held(const char *store, const char *id)
{
    AUTO_CLOSE int fd = open_run(store, id);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}

int store_remove_idle_run(const char *store, const char *id)
{
    AUTO_CLOSE int fd = open_run(store, id);
    if (fd < 0 || (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK))
        return 0;
    AUTO_FREE char *directory = run_directory(store, id);
    const int result = remove_tree(directory);
    return result < 0 ? result : 1;
}

bool store_has_inventory(const char *store, const char *id)
{
    AUTO_FREE char *path = store_inventory_path(store, id);
    return access(path, F_OK) == 0;
}

int store_list_runs(const char *store, StringList *ids, Error *error)
{
    if (check_format(store, STAGE_USAGE, error) < 0)
        return -1;
    AUTO_FREE char *runs = path_join(store, RUNS);
    AUTO_LIST StringList names = {0};
    const int result = list_directory_at(AT_FDCWD, runs, &names);
    if (result < 0 && result != -ENOENT)
        return FAIL_ERRNO(error, STAGE_USAGE, result, "cannot list %s", runs);
    list_sort(&names);
    for (size_t i = 0; i < names.count; i++)
        if (store_run_started(names.items[i]) >= 0)
            list_add(ids, names.items[i]);
    return 0;
}

void store_abandon_run(const char *store, const char *id)
{
    AUTO_FREE char *directory = run_directory(store, id);
    remove_tree(directory);
}

int store_save_inventory(const char *store, const char *id, int fd, Error *error)
{
    AUTO_FREE char *path = store_inventory_path(store, id);
    const int result = publish_file(fd, path, PRIVATE_FILE);
    return result < 0 ? FAIL_ERRNO(error, STAGE_RECORD, result, "cannot write %s", path) : 0;
}

/* Gives NULL for a run that is still going, or has left nothing to report on. */
static int find_record(const char *store, const char *id, char **ret_path, Error *error)
{
    *ret_path = store_has_inventory(store, id) ? store_inventory_path(store, id) : NULL;
    if (*ret_path || log_is_being_written(store, id) || store_run_is_held(store, id))
        return 0;
    AUTO_FREE char *path = log_path(store, id);
    AUTO_LOG_READER LogReader reader;
    /* To pass over a damaged one would show an older run in its place. */
    const int result = log_reader_open(&reader, path, path, error);
    if (result == 0 && reader.file)
        return FAIL(error, STAGE_RECORD, "%s is damaged: it ends before its first line does", path);
    if (result > 0 && !same_text(reader.mode, "restore"))
        *ret_path = take_text(&path);
    return result < 0 ? -1 : 0;
}

static int find_newest(const char *store, char **ret_path, Error *error)
{
    AUTO_LIST StringList ids = {0};
    if (store_list_runs(store, &ids, error) < 0)
        return -1;
    for (size_t i = ids.count; i > 0; i--) {
        if (find_record(store, ids.items[i - 1], ret_path, error) < 0)
            return -1;
        if (*ret_path)
            return 0;
    }
    return FAIL(error, STAGE_USAGE,
                "the store %s holds no run yet; make one with 'unscathed audit -- COMMAND', or "
                "name an inventory file",
                store);
}

static int find_stored(const char *store, const char *id, char **ret_path, Error *error)
{
    AUTO_FREE char *directory = run_directory(store, id);
    if (id[0] == '\0' || id[0] == '.' || strchr(id, '/') || access(directory, F_OK) < 0)
        return FAIL(error, STAGE_USAGE, "'%s' is neither a file nor a run in the store %s", id,
                    store);
    if (find_record(store, id, ret_path, error) < 0)
        return -1;
    return *ret_path ? 0
                     : FAIL(error, STAGE_USAGE,
                            "run %s has no inventory: it is still going, is a restore, or was "
                            "killed as it began",
                            id);
}

char *store_output_path(const char *inventory_path)
{
    return format_text("%.*soutput", (int)(path_base(inventory_path) - inventory_path),
                       inventory_path);
}

int store_open_run(const char *path, bool takes_baseline, Run *ret_run, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot read %s", path);
    if (holds_log(fd))
        return log_open_run(fd, path, ret_run, error);
    return inventory_open_any(fd, path, takes_baseline, ret_run, error);
}

int store_find_run(const char *store, const char *run, char **ret_path, Error *error)
{
    struct stat info;
    if (run && stat(run, &info) == 0 && !S_ISDIR(info.st_mode)) {
        *ret_path = copy_text(run);
        return 0;
    }
    if (check_format(store, STAGE_USAGE, error) < 0)
        return -1;
    return run ? find_stored(store, run, ret_path, error) : find_newest(store, ret_path, error);
}
