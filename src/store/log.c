#include "store/log.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <zlib.h>

enum {
    MOST_PENDING = 64 * 1024,
    LOG_VERSION = 2,
    CHECKSUM_DIGITS = 8,
    LONGEST_END = 64,
};

char *log_path(const char *store, const char *id)
{
    return format_text("%s/runs/%s/history", store, id);
}

static int begin(int fd, const char *mode, Log *ret_log)
{
    if (fd < 0)
        return fd;
    *ret_log = (Log){.fd = fd};
    flock(fd, LOCK_EX);
    log_add(ret_log, &(Event){.kind = EVENT_HISTORY, .number = LOG_VERSION, .mode = mode});
    return log_flush(ret_log);
}

int log_create(const char *store, const char *id, const char *mode, Log *ret_log)
{
    AUTO_FREE char *path = log_path(store, id);
    /* It gets its name with its first line, so that an empty log always means damage. */
    AUTO_FREE char *draft = format_text("%s.new", path);
    int result = begin(
        or_errno(open(draft, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR)),
        mode, ret_log);
    if (result == 0)
        result = or_errno(rename(draft, path));
    if (result < 0) {
        log_close(ret_log);
        unlink(draft);
    }
    return result;
}

int log_create_nameless(const char *directory, const char *mode, Log *ret_log)
{
    return begin(open_nameless_file(directory), mode, ret_log);
}

/* The end mark's also covers the number of lines before it, so that a lost line shows. */
static void write_checksum(const char *line, size_t length, int64_t lines_before,
                           char digits[CHECKSUM_DIGITS])
{
    uLong sum = crc32_z(after_prefix(line, "end\t") ? (uint32_t)lines_before : 0,
                        (const Bytef *)line, length);
    for (size_t i = CHECKSUM_DIGITS; i-- > 0; sum >>= 4)
        digits[i] = "0123456789abcdef"[sum & 0xf];
}

void log_add(Log *log, const Event *event)
{
    const size_t before = log->pending.length;
    event_format(event, &log->pending);
    char end[] = "\tchecksum\n";
    write_checksum(log->pending.data + before, log->pending.length - before, log->line_count++,
                   end + 1);
    buffer_append_text(&log->pending, end);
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
    log_add(log, &(Event){.kind = EVENT_END, .number = now.tv_sec * SECOND + now.tv_nsec});
    return log_flush(log);
}

int log_share(Log *log)
{
    if (log_flush(log) == 0)
        return or_errno(fcntl(log->fd, F_DUPFD_CLOEXEC, 0));
    AUTO_CLOSE int copy = or_errno(memfd_create("log", MFD_CLOEXEC));
    int result = copy < 0 ? copy : copy_contents(log->fd, copy);
    if (result == 0)
        result = write_all(copy, log->pending.data, log->pending.length);
    return result < 0 ? result : take_descriptor(&copy);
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
    char tail[LONGEST_END + 1] = "";
    const off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    const ssize_t length = size <= 0 ? 0 : pread(fd, tail, LONGEST_END, MAX(size - LONGEST_END, 0));
    const char *const end = strstr(tail, "\nend\t");
    return end && strchr(end + 1, '\n') == tail + length - 1;
}

bool log_is_cut(const char *store, const char *id)
{
    AUTO_FREE char *inventory = format_text("%s/runs/%s/inventory.json", store, id);
    return !log_has_ended(store, id) && access(inventory, F_OK) == 0;
}

bool log_is_being_written(const char *store, const char *id)
{
    AUTO_FREE char *path = log_path(store, id);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}

static int fail_damaged(LogReader *reader, Error *error)
{
    reader->is_damaged = true;
    return FAIL(error, STAGE_RECORD, "%s is damaged at line %zu", reader->name,
                reader->line_number);
}

static bool take_checksum(const LogReader *reader, size_t length)
{
    char digits[CHECKSUM_DIGITS];
    char *const tab = length > CHECKSUM_DIGITS ? reader->line + length - CHECKSUM_DIGITS - 1 : NULL;
    if (!tab || *tab != '\t')
        return false;
    *tab = '\0';
    write_checksum(reader->line, (size_t)(tab - reader->line), (int64_t)reader->line_number - 1,
                   digits);
    return memcmp(digits, tab + 1, sizeof digits) == 0;
}

int log_reader_next(LogReader *reader, Error *error)
{
    reader->is_damaged = false;
    const ssize_t length = getline(&reader->line, &reader->capacity, reader->file);
    if (length < 0 && !feof(reader->file))
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot read %s", reader->name);
    if (length <= 0 || reader->line[length - 1] != '\n')
        return 0;
    reader->line[length - 1] = '\0';
    reader->length = (size_t)length;
    reader->kind = event_kind_of(reader->line);
    const bool is_first = ++reader->line_number == 1;
    if (is_first && reader->kind == EVENT_HISTORY)
        reader->version = strtoll(reader->line + strlen("history"), NULL, 10);
    if (reader->version > LOG_VERSION)
        return FAIL(error, STAGE_RECORD, "%s is in a newer format; upgrade unscathed",
                    reader->name);
    const bool is_sound = reader->version == 1 ? reader->kind < EVENT_HEAD
                                               : take_checksum(reader, (size_t)length - 1);
    return is_sound && is_first == (reader->kind == EVENT_HISTORY) ? 1
                                                                   : fail_damaged(reader, error);
}

int log_reader_open(LogReader *reader, const char *path, const char *name, Error *error)
{
    *reader = (LogReader){.file = fopen(path, "re"), .name = name};
    if (!reader->file)
        return errno == ENOENT || errno == ENOTDIR
                   ? 0
                   : FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot read %s", name);
    const int result = log_reader_next(reader, error);
    Event event;
    if (result <= 0)
        return result;
    if (!event_parse(reader->line, NULL, &event))
        return fail_damaged(reader, error);
    snprintf(reader->mode, sizeof reader->mode, "%s", event.mode);
    return 1;
}

void log_reader_close(LogReader *reader)
{
    if (reader->file)
        fclose(reader->file);
    free(reader->line);
    *reader = (LogReader){0};
}

LogSummary log_summarize(const char *store, const char *id)
{
    LogSummary summary = {.is_being_written = log_is_being_written(store, id)};
    AUTO_FREE char *path = log_path(store, id);
    AUTO_LOG_READER LogReader reader;
    Error ignored;
    summary.is_unreadable = log_reader_open(&reader, path, path, &ignored) < 0;
    snprintf(summary.mode, sizeof summary.mode, "%s", reader.mode);
    summary.has_ended = log_has_ended(store, id);
    return summary;
}

static bool visit_started(char *line, EventVisitor *visit, void *context)
{
    CommandRecord command;
    event_parse_record(line, &command);
    const bool goes_on = visit(&(Event){EVENT_COMMAND, command.id, .argv = &command.argv}, context);
    record_free(&command_schema, &command);
    return goes_on;
}

int log_read(const char *store, const char *id, EventVisitor *visit, void *context, Error *error)
{
    AUTO_FREE char *path = log_path(store, id);
    AUTO_LOG_READER LogReader reader;
    AUTO_LIST StringList argv = {0};
    int result = log_reader_open(&reader, path, path, error);
    /* An audit saves nothing, however long its log is. A log that does not say may be a watch's. */
    const char *const mode = reader.is_damaged ? "watch" : reader.mode;
    bool goes_on = (result > 0 || reader.is_damaged) &&
                   visit(&(Event){EVENT_HISTORY, .mode = mode}, context) &&
                   !same_text(mode, "audit");
    while (goes_on) {
        if (reader.is_damaged && !visit(&(Event){.kind = EVENT_DAMAGED}, context))
            return 0;
        result = log_reader_next(&reader, error);
        Event event;
        if (result <= 0)
            goes_on = reader.is_damaged;
        else if (reader.kind == EVENT_STARTED)
            goes_on = visit_started(reader.line, visit, context);
        else if (reader.kind < EVENT_HEAD && !event_parse(reader.line, &argv, &event))
            fail_damaged(&reader, error);
        else if (reader.kind < EVENT_HEAD)
            goes_on = visit(&event, context);
    }
    return result < 0 && !reader.is_damaged ? -1 : 0;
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
