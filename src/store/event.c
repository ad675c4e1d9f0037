#include "store/event.h"

#include "base/printable.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>

#define RECORD_TYPE ExitedRecord
static const Field exited_fields[] = {
    FIELD(INTEGER, "command", command, EMPTY_IS_OMITTED),
    FIELD(SECONDS, "ended", ended, EMPTY_IS_OMITTED),
    FIELD(INTEGER, "status", wait_status, EMPTY_IS_OMITTED),
};
static const Schema exited_schema = SCHEMA(exited_fields);

#undef RECORD_TYPE
#define RECORD_TYPE RepeatedRecord
static const Field repeated_fields[] = {
    FIELD(INTEGER, "index", index, EMPTY_IS_OMITTED),
    FIELD(INTEGER, "count", count, EMPTY_IS_OMITTED),
};
static const Schema repeated_schema = SCHEMA(repeated_fields);

static const struct {
    const char *keyword;
    const Schema *schema;
} kinds[EVENT_KIND_COUNT] = {
    [EVENT_HISTORY] = {"history", NULL},
    [EVENT_COMMAND] = {"command", NULL},
    [EVENT_CALL] = {"call", NULL},
    [EVENT_STEP] = {"step", NULL},
    [EVENT_FAILED] = {"failed", NULL},
    [EVENT_FINAL] = {"final", NULL},
    [EVENT_END] = {"end", NULL},
    [EVENT_HEAD] = {"head", &head_schema},
    [EVENT_STARTED] = {"started", &command_schema},
    [EVENT_EXITED] = {"exited", &exited_schema},
    [EVENT_EFFECT] = {"effect", &effect_schema},
    [EVENT_ESCAPE] = {"escape", &effect_schema},
    [EVENT_REPEATED] = {"repeated", &repeated_schema},
    [EVENT_CHANGE] = {"change", &change_schema},
    [EVENT_SENTINEL] = {"sentinel", &sentinel_schema},
    [EVENT_LEFTOVER] = {"leftover", &leftover_schema},
    [EVENT_GAP] = {"gap", &gap_schema},
    [EVENT_NOTE] = {"note", &note_schema},
    [EVENT_INPUT] = {"input", &input_schema},
};

/* NULL is written as the empty text. */
static void append_escaped(Buffer *out, const char *text)
{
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

static void put_text(Buffer *out, const char *text)
{
    buffer_append_byte(out, '\t');
    append_escaped(out, text);
}

static void put_number(Buffer *out, int64_t number)
{
    buffer_append_byte(out, '\t');
    append_number(out, number);
}

static Buffer *put_key(Buffer *out, const Field *field)
{
    buffer_append_byte(out, '\t');
    buffer_append_text(out, field->key);
    buffer_append_byte(out, '=');
    return out;
}

/* NOLINTBEGIN(misc-no-recursion): schemas nest a few levels, and no input changes them */

static void put_record(Buffer *out, const Schema *schema, const void *record);

static void put_inner_record(Buffer *out, const Field *field, const void *record)
{
    buffer_append_byte(put_key(out, field), '{');
    put_record(out, field->schema, record);
    buffer_append_text(out, "\t}");
}

static void put_record(Buffer *out, const Schema *schema, const void *record)
{
    for (const Field *field = schema->fields; field < schema->fields + schema->count; field++) {
        const void *const address = field_address(field, record);
        if (field->type == FIELD_UNKNOWN || field_is_empty(field, record))
            continue;
        if (field->type == FIELD_TEXT) {
            append_escaped(put_key(out, field), *(char *const *)address);
        } else if (field->type == FIELD_TEXTS) {
            for (size_t i = 0; i < ((const StringList *)address)->count; i++)
                append_escaped(put_key(out, field), ((const StringList *)address)->items[i]);
        } else if (field->type == FIELD_CHOICE) {
            append_escaped(put_key(out, field), field->names[field_number(field, record)]);
        } else if (field->type == FIELD_RECORD) {
            put_inner_record(out, field, address);
        } else if (field->type == FIELD_RECORDS) {
            const RecordArray array = field_array(field, record);
            for (size_t i = 0; i < array.count; i++)
                put_inner_record(out, field, array.items + i * field->schema->size);
        } else {
            append_number(put_key(out, field), field_number(field, record));
        }
    }
}

/* NOLINTEND(misc-no-recursion) */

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

static bool is_about_path(EventKind kind)
{
    return kind == EVENT_STEP || kind == EVENT_FINAL;
}

void event_format(const Event *event, Buffer *out)
{
    buffer_append_text(out, kinds[event->kind].keyword);
    if (kinds[event->kind].schema) {
        put_record(out, kinds[event->kind].schema, event->record);
        return;
    }
    if (is_about_path(event->kind))
        put_text(out, event->path);
    else
        put_number(out, event->number);
    switch (event->kind) {
    case EVENT_HISTORY:
        put_text(out, event->mode);
        break;
    case EVENT_COMMAND:
        for (size_t i = 0; i < event->argv->count; i++)
            put_text(out, event->argv->items[i]);
        break;
    case EVENT_CALL:
        put_number(out, event->command);
        put_text(out, event->syscall);
        put_text(out, event->test);
        break;
    case EVENT_STEP:
        put_text(out, op_names[event->op]);
        put_text(out, event->other);
        put_number(out, event->is_protected);
        break;
    default:
        break;
    }
    if (is_about_path(event->kind))
        put_state(out, &event->state);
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

static Op take_op(Fields *fields)
{
    const char *const name = take_field(fields);
    Op op = 0;
    while (op < OP_COUNT && !same_text(op_names[op], name))
        op++;
    fields->is_malformed |= op == OP_COUNT;
    return op;
}

static void take_details(Fields *fields, StringList *argv, Event *event)
{
    switch (event->kind) {
    case EVENT_HISTORY:
        event->mode = take_field(fields);
        break;
    case EVENT_COMMAND:
        list_free(argv);
        while (fields->rest)
            list_add(argv, take_field(fields));
        event->argv = argv;
        break;
    case EVENT_CALL:
        event->command = take_number(fields);
        event->syscall = take_field(fields);
        event->test = take_optional(fields);
        break;
    case EVENT_STEP:
        event->op = take_op(fields);
        event->other = take_optional(fields);
        event->is_protected = take_number(fields) != 0;
        break;
    default:
        break;
    }
}

EventKind event_kind_of(const char *line)
{
    const size_t length = strcspn(line, "\t");
    EventKind kind = 0;
    while (kind < EVENT_KIND_COUNT &&
           (kinds[kind].keyword[0] != line[0] || strncmp(kinds[kind].keyword, line, length) != 0 ||
            kinds[kind].keyword[length]))
        kind++;
    return kind;
}

/* Its members must not pass for those of the record around it, nor its end for that one's. */
static void skip_object(Fields *fields)
{
    for (size_t depth = 1; depth > 0 && fields->rest;) {
        const char *const equals = strchr(take_field(fields), '=');
        if (!equals)
            depth--;
        else if (same_text(equals, "={"))
            depth++;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): schemas nest a few levels, and no input changes them */
static void take_record(Fields *fields, const Schema *schema, void *record)
{
    for (size_t next = 0; fields->rest;) {
        char *value = take_field(fields);
        const char *const key = strsep(&value, "=");
        if (!value) /* the closing brace */
            return;
        const Field *const field = schema_find(schema, key, &next);
        if (!field && same_text(value, "{"))
            skip_object(fields);
        if (!field)
            continue;
        void *const address = field_address(field, record);
        if (field->type == FIELD_TEXT)
            replace_text(address, copy_text(value));
        else if (field->type == FIELD_TEXTS)
            list_add(address, value);
        else if (field->type == FIELD_CHOICE)
            field_set_choice(field, record, value);
        else if (field->type == FIELD_RECORD)
            take_record(fields, field->schema, address);
        else if (field->type == FIELD_RECORDS)
            take_record(fields, field->schema, field_extend_array(field, record, false));
        else
            field_set_number(field, record, strtoll(value, NULL, 10));
    }
}

void event_parse_record(char *line, void *ret_record)
{
    const Schema *const schema = kinds[event_kind_of(line)].schema;
    Fields fields = {0};
    fields.rest = line;
    take_field(&fields);
    record_init(schema, ret_record);
    take_record(&fields, schema, ret_record);
}

bool event_parse(char *line, StringList *argv, Event *ret_event)
{
    Event event = {.kind = event_kind_of(line)};
    Fields fields = {0};
    fields.rest = line;
    take_field(&fields);
    if (is_about_path(event.kind))
        event.path = take_path(&fields);
    else
        event.number = take_number(&fields);
    take_details(&fields, argv, &event);
    if (is_about_path(event.kind))
        take_state(&fields, &event.state);
    *ret_event = event;
    return event.kind < EVENT_HEAD && !fields.is_malformed && !fields.rest;
}
