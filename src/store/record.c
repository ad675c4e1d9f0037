#include "store/record.h"

#include "base/text.h"

#include <errno.h>
#include <inttypes.h>

static const char *const keywords[RECORD_KIND_COUNT] = {
    [RECORD_HISTORY] = "history", [RECORD_COMMAND] = "command", [RECORD_CALL] = "call",
    [RECORD_STEP] = "step",       [RECORD_FAILED] = "failed",   [RECORD_FINAL] = "final",
    [RECORD_END] = "end",
};

/* NULL is written as the empty text. */
static void put_text(Buffer *out, const char *text)
{
    buffer_append_byte(out, '\t');
    while (text && *text) {
        const size_t length = strcspn(text, "\t\n\\");
        buffer_append(out, text, length);
        text += length;
        if (*text) {
            buffer_append_text(out, *text == '\t' ? "\\t" : *text == '\n' ? "\\n" : "\\\\");
            text++;
        }
    }
}

static void put_number(Buffer *out, int64_t number)
{
    buffer_printf(out, "\t%" PRId64, number);
}

static void put_digest(Buffer *out, const Digest *digest)
{
    put_text(out, digest_is_set(digest) ? digest_text(digest).text : NULL);
}

static void put_state(Buffer *out, const State *state)
{
    put_number(out, state->mode);
    if (!state_exists(state))
        return;
    const int64_t numbers[] = {
        state->owner,
        state->group,
        state->link_count,
        state->size,
        (int64_t)state->device_number,
        state->modified.tv_sec,
        state->modified.tv_nsec,
        state->accessed.tv_sec,
        state->accessed.tv_nsec,
        (int64_t)state->identity.device,
        (int64_t)state->identity.inode,
        state->identity.born,
        state->is_saved,
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_number(out, numbers[i]);
    put_digest(out, &state->content);
    put_digest(out, &state->attributes);
    put_text(out, state->target);
}

static bool is_about_path(RecordKind kind)
{
    return kind == RECORD_STEP || kind == RECORD_FINAL;
}

void record_format(const Record *record, Buffer *out)
{
    buffer_append_text(out, keywords[record->kind]);
    if (is_about_path(record->kind))
        put_text(out, record->path);
    else
        put_number(out, record->number);
    switch (record->kind) {
    case RECORD_HISTORY:
        put_text(out, record->mode);
        break;
    case RECORD_COMMAND:
        for (size_t i = 0; i < record->argv->count; i++)
            put_text(out, record->argv->items[i]);
        break;
    case RECORD_CALL:
        put_number(out, record->command);
        put_text(out, record->syscall);
        put_text(out, record->test);
        break;
    case RECORD_STEP:
        put_text(out, op_name(record->op));
        put_text(out, record->other);
        put_number(out, record->is_protected);
        break;
    default:
        break;
    }
    if (is_about_path(record->kind))
        put_state(out, &record->state);
    buffer_append_byte(out, '\n');
}

typedef struct {
    char *rest; /* NULL after the last field */
    bool is_malformed;
} Fields;

static char *take_field(Fields *fields)
{
    static char nothing[] = "";
    char *const text = strsep(&fields->rest, "\t");
    if (!text) {
        fields->is_malformed = true;
        return nothing;
    }
    char *to = strchrnul(text, '\\');
    for (const char *from = to; *from; from++) {
        const bool is_escape = from[0] == '\\' && from[1] != '\0';
        from += is_escape;
        *to++ = (char)(is_escape && *from == 't' ? '\t' : is_escape && *from == 'n' ? '\n' : *from);
    }
    *to = '\0';
    return text;
}

static char *take_optional(Fields *fields)
{
    char *const text = take_field(fields);
    return *text ? text : NULL;
}

static int64_t take_number(Fields *fields)
{
    const char *const text = take_field(fields);
    char *end = NULL;
    errno = 0;
    const int64_t number = strtoll(text, &end, 10);
    fields->is_malformed |= end == text || *end != '\0' || errno != 0;
    return number;
}

static void take_digest(Fields *fields, Digest *digest)
{
    const char *const text = take_optional(fields);
    fields->is_malformed |= text && !digest_parse(text, digest);
}

/* Restore acts on these paths, so one that is not absolute and normal is not believed. */
static const char *take_path(Fields *fields)
{
    const char *const path = take_field(fields);
    fields->is_malformed |= path[0] != '/' || strstr(path, "//") || strstr(path, "/./") ||
                            strstr(path, "/../") || ends_with(path, "/.") ||
                            ends_with(path, "/..") || (ends_with(path, "/") && path[1]);
    return path;
}

static void take_state(Fields *fields, State *state)
{
    state->mode = (mode_t)take_number(fields);
    if (!state_exists(state))
        return;
    state->owner = (uid_t)take_number(fields);
    state->group = (gid_t)take_number(fields);
    state->link_count = (uint32_t)take_number(fields);
    state->size = take_number(fields);
    state->device_number = (dev_t)take_number(fields);
    state->modified.tv_sec = take_number(fields);
    state->modified.tv_nsec = take_number(fields);
    state->accessed.tv_sec = take_number(fields);
    state->accessed.tv_nsec = take_number(fields);
    state->identity.device = (uint64_t)take_number(fields);
    state->identity.inode = (uint64_t)take_number(fields);
    state->identity.born = take_number(fields);
    state->is_saved = take_number(fields) != 0;
    take_digest(fields, &state->content);
    take_digest(fields, &state->attributes);
    state->target = take_optional(fields);
    const bool lacks_content = S_ISLNK(state->mode)
                                   ? !state->target
                                   : S_ISREG(state->mode) && !digest_is_set(&state->content);
    fields->is_malformed |= state->is_saved && lacks_content;
}

static void take_details(Fields *fields, StringList *argv, Record *record)
{
    switch (record->kind) {
    case RECORD_HISTORY:
        record->mode = take_field(fields);
        break;
    case RECORD_COMMAND:
        list_free(argv);
        while (fields->rest)
            list_add(argv, take_field(fields));
        record->argv = argv;
        break;
    case RECORD_CALL:
        record->command = take_number(fields);
        record->syscall = take_field(fields);
        record->test = take_optional(fields);
        break;
    case RECORD_STEP:
        record->op = op_from_name(take_field(fields));
        record->other = take_optional(fields);
        record->is_protected = take_number(fields) != 0;
        fields->is_malformed |= record->op == OP_COUNT;
        break;
    default:
        break;
    }
}

bool record_parse(char *line, StringList *argv, Record *ret_record)
{
    Fields fields = {0};
    fields.rest = line;
    const char *const keyword = take_field(&fields);
    Record record = {0};
    while (record.kind < RECORD_KIND_COUNT && !same_text(keywords[record.kind], keyword))
        record.kind++;
    if (is_about_path(record.kind))
        record.path = take_path(&fields);
    else
        record.number = take_number(&fields);
    take_details(&fields, argv, &record);
    if (is_about_path(record.kind))
        take_state(&fields, &record.state);
    *ret_record = record;
    return record.kind < RECORD_KIND_COUNT && !fields.is_malformed && !fields.rest;
}
