#include "store/log.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/pathname.h"

#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MOST_PENDING = 64 * 1024,
    LONGEST_NUMBER = 21,
};

static char *log_path(const char *store, const char *id)
{
    return format_text("%s/runs/%s/history", store, id);
}

int log_create(const char *store, const char *id, const char *mode, Log *ret_log)
{
    AUTO_FREE char *path = log_path(store, id);
    const int fd =
        or_errno(open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (fd < 0)
        return fd;
    *ret_log = (Log){.fd = fd};
    flock(fd, LOCK_EX);
    log_add(ret_log, &(Record){.kind = RECORD_HISTORY, .number = HISTORY_VERSION, .mode = mode});
    return log_flush(ret_log);
}

void log_add(Log *log, const Record *record)
{
    if (log->fd < 0)
        return;
    const size_t before = log->pending.length;
    record_format(record, &log->pending);
    if (before / MOST_PENDING != log->pending.length / MOST_PENDING)
        log_flush(log);
}

int log_flush(Log *log)
{
    Buffer *const pending = &log->pending;
    while (pending->length > 0) {
        const int written =
            or_errno(TEMP_FAILURE_RETRY(write(log->fd, pending->data, pending->length)));
        if (written < 0)
            return written;
        const size_t rest = pending->length - (size_t)written;
        memmove(pending->data, pending->data + written, rest);
        buffer_truncate(pending, rest);
    }
    return 0;
}

int log_end(Log *log)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    log_add(log, &(Record){.kind = RECORD_END, .number = now.tv_sec * SECOND + now.tv_nsec});
    return log_flush(log);
}

void log_close(Log *log)
{
    close_descriptor(&log->fd);
    buffer_free(&log->pending);
}

bool log_has_ended(const char *store, const char *id)
{
    AUTO_FREE char *path = log_path(store, id);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    char tail[sizeof "\nend\t" + LONGEST_NUMBER] = "";
    const off_t size = sizeof tail - 1;
    return fd >= 0 && lseek(fd, -size, SEEK_END) >= 0 && read(fd, tail, (size_t)size) == size &&
           tail[size - 1] == '\n' && strstr(tail, "\nend\t");
}

bool log_is_being_written(const char *store, const char *id)
{
    AUTO_FREE char *path = log_path(store, id);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}

static int read_records(FILE *file, const char *path, RecordVisitor *visit, void *context,
                        Error *error)
{
    AUTO_FREE char *line = NULL;
    AUTO_LIST StringList argv = {0};
    size_t capacity = 0;
    for (size_t number = 1;; number++) {
        const ssize_t length = getline(&line, &capacity, file);
        if (length < 0 && !feof(file))
            return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot read %s", path);
        if (length <= 0 || line[length - 1] != '\n')
            return 0;
        line[length - 1] = '\0';
        Record record;
        if (!record_parse(line, &argv, &record) || (number == 1) != (record.kind == RECORD_HISTORY))
            return FAIL(error, STAGE_RECORD, "%s is damaged at line %zu", path, number);
        if (number == 1 && record.number != HISTORY_VERSION)
            return FAIL(error, STAGE_RECORD, "%s is in a newer format; upgrade unscathed", path);
        if (!visit(&record, context))
            return 0;
    }
}

int log_read(const char *store, const char *id, RecordVisitor *visit, void *context, Error *error)
{
    AUTO_FREE char *path = log_path(store, id);
    FILE *const file = fopen(path, "re");
    if (!file && (errno == ENOENT || errno == ENOTDIR))
        return 0;
    if (!file)
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot read %s", path);
    const int result = read_records(file, path, visit, context, error);
    fclose(file);
    return result;
}

int list_runs(const char *store, StringList *ids, Error *error)
{
    AUTO_FREE char *runs = path_join(store, "runs");
    const int result = list_directory_at(AT_FDCWD, runs, ids);
    if (result < 0 && result != -ENOENT)
        return FAIL_ERRNO(error, STAGE_RECORD, result, "cannot list %s", runs);
    list_sort(ids);
    return 0;
}
