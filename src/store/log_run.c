#include "store/log_run.h"

#include "base/file.h"
#include "base/text.h"
#include "store/inventory.h"
#include "store/log.h"

typedef struct {
    int fd;
    char *name;
    /* Where each section's first event is, and how many it has. */
    off_t starts[SECTION_COUNT];
    size_t counts[SECTION_COUNT];
    ExitedRecord *exits; /* in step with the commands; `command` is 0 for one that has not ended */
    size_t exit_count;
    uint32_t *repeats; /* in step with the effects */
    size_t repeat_count;
    bool has_escape;
    char *shortfall; /* why the log is not whole, or NULL */
} LogIndex;

static Section section_of(EventKind kind)
{
    switch (kind) {
    case EVENT_STARTED:
        return SECTION_COMMANDS;
    case EVENT_EFFECT:
    case EVENT_ESCAPE:
        return SECTION_EFFECTS;
    case EVENT_CHANGE:
        return SECTION_CHANGES;
    case EVENT_SENTINEL:
        return SECTION_SENTINELS;
    case EVENT_LEFTOVER:
        return SECTION_LEFTOVERS;
    case EVENT_GAP:
        return SECTION_GAPS;
    case EVENT_NOTE:
        return SECTION_NOTES;
    case EVENT_INPUT:
        return SECTION_INPUTS;
    default:
        return SECTION_COUNT;
    }
}

/* Takes in what a later event adds to an earlier one. */
static void index_event(LogIndex *index, const LogReader *reader, RunHead *head)
{
    ExitedRecord exited;
    RepeatedRecord repeated;
    index->has_escape |= reader->kind == EVENT_ESCAPE;
    if (reader->kind == EVENT_HEAD) {
        record_free(&head_schema, head);
        event_parse_record(reader->line, head);
    } else if (reader->kind == EVENT_STARTED) {
        APPEND(index->exits, index->exit_count, (ExitedRecord){0});
    } else if (reader->kind == EVENT_EXITED) {
        event_parse_record(reader->line, &exited);
        if (exited.command - 1 < index->exit_count)
            index->exits[exited.command - 1] = exited;
    } else if (section_of(reader->kind) == SECTION_EFFECTS) {
        APPEND(index->repeats, index->repeat_count, 1);
    } else if (reader->kind == EVENT_REPEATED) {
        event_parse_record(reader->line, &repeated);
        if ((uint64_t)repeated.index < index->repeat_count)
            index->repeats[repeated.index] = (uint32_t)repeated.count;
    }
}

/* Damage is a gap of the run's. A failure to read is ours. */
static int index_log(LogIndex *index, LogReader *reader, RunHead *head, Error *error)
{
    int result = 1;
    off_t offset = ftello(reader->file);
    while (reader->kind != EVENT_END && (result = log_reader_next(reader, error)) > 0) {
        const Section section = section_of(reader->kind);
        if (section < SECTION_COUNT && index->counts[section]++ == 0)
            index->starts[section] = offset;
        offset += (off_t)reader->length;
        index_event(index, reader, head);
    }
    if (result < 0 && !reader->is_damaged)
        return -1;
    if (result < 0)
        index->shortfall = format_text("%s, so the rest of the run is not known", error->message);
    else if (result == 0 || reader->version == 1)
        index->shortfall = copy_text(
            "the run was killed, or its log was cut short, so the rest of it is not known");
    return 0;
}

static void complete(const LogIndex *index, const Cursor *cursor, AnyRecord *record)
{
    if (cursor->section == SECTION_EFFECTS)
        record->effect.count = index->repeats[cursor->position];
    const ExitedRecord *const exited =
        cursor->section == SECTION_COMMANDS ? &index->exits[cursor->position] : NULL;
    if (exited && exited->command != NO_COMMAND) {
        record->command.ended = exited->ended;
        record->command.exit = exit_of(exited->wait_status);
    }
}

static int read_next_event(const LogIndex *index, Cursor *cursor)
{
    Error *const error = &cursor->run->failure;
    LogReader *reader = cursor->state;
    int result = 1;
    if (!reader) {
        reader = cursor->state = NEW(LogReader);
        result = log_reader_open(reader, descriptor_path(index->fd).text, index->name, error);
        if (result > 0)
            fseeko(reader->file, index->starts[cursor->section], SEEK_SET);
    }
    while (result > 0 && (result = log_reader_next(reader, error)) > 0 &&
           section_of(reader->kind) != cursor->section)
        continue;
    return result == 0 ? FAIL(error, STAGE_RECORD, "%s changed while it was read", index->name)
                       : result;
}

static bool next_record(Cursor *cursor, AnyRecord *ret_record)
{
    const LogIndex *const index = cursor->run->state;
    if (cursor->position >= index->counts[cursor->section]) {
        const bool adds_gap = cursor->section == SECTION_GAPS && index->shortfall &&
                              cursor->position == index->counts[SECTION_GAPS];
        if (adds_gap && ret_record)
            ret_record->gap =
                (GapRecord){.kind = GAP_CUT_SHORT, .detail = copy_text(index->shortfall)};
        return adds_gap;
    }
    cursor->run->has_failed = read_next_event(index, cursor) < 0;
    const LogReader *const reader = cursor->state;
    if (ret_record && !cursor->run->has_failed &&
        !(cursor->wants_only_escapes && reader->kind == EVENT_EFFECT)) {
        event_parse_record(reader->line, ret_record);
        complete(index, cursor, ret_record);
    }
    return !cursor->run->has_failed;
}

static void end_reading(Cursor *cursor)
{
    log_reader_close(cursor->state);
}

static void close_index(Run *run)
{
    LogIndex *const index = run->state;
    close_descriptor(&index->fd);
    free(index->name);
    free(index->exits);
    free(index->repeats);
    free(index->shortfall);
    free(index);
}

int log_open_run(int fd, const char *name, Run *ret_run, Error *error)
{
    static const RunSource source = {next_record, end_reading, close_index};
    AUTO_LOG_READER LogReader reader;
    const int result = log_reader_open(&reader, descriptor_path(fd).text, name, error);
    if (result <= 0)
        return result < 0 ? -1 : FAIL(error, STAGE_RECORD, "%s is empty", name);

    LogIndex *const index = NEW(LogIndex);
    *index = (LogIndex){.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0), .name = copy_text(name)};
    *ret_run = (Run){.source = &source, .state = index};
    RunHead *const head = &ret_run->head;
    record_init(&head_schema, head);
    if (index_log(index, &reader, head, error) < 0) {
        run_close(ret_run);
        return -1;
    }
    ret_run->escapes.caches = ftello(reader.file) <= LARGEST_CACHED_RUN;

    replace_text((char **)&head->format, copy_text(INVENTORY_FORMAT));
    replace_text((char **)&head->mode, copy_text(reader.mode));
    head->version = INVENTORY_VERSION;
    head->verdict =
        index->shortfall || index->counts[SECTION_GAPS] > 0 ? VERDICT_INCOMPLETE : VERDICT_CLEAN;
    if (index->has_escape)
        head->verdict = VERDICT_ESCAPED;
    return 0;
}

bool holds_log(int fd)
{
    static const char expected[] = "history\t";
    char start[sizeof expected] = "";
    return pread(fd, start, sizeof start - 1, 0) > 0 && same_text(start, expected);
}
