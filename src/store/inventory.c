#include "store/inventory.h"

#include "base/file.h"
#include "base/text.h"
#include "store/json_emit.h"
#include "store/json_read.h"
#include "store/json_scanner.h"

enum {
    BASELINE_VERSION = 1,
    CHUNK = 64 * 1024,
};

typedef struct {
    int fd;
    char *name;
    off_t starts[SECTION_COUNT]; /* 0 for a section that is missing */
    off_t baseline_start;
    bool is_baseline;
} InventoryFile;

typedef struct {
    Scanner scanner;
    Buffer text;
    const char *name;
    Error *error;
} Reader;

static int fail_malformed(const Reader *reader, off_t offset, const char *cause)
{
    return FAIL(reader->error, STAGE_USAGE, "%s is not a valid inventory: %s at byte %lld",
                reader->name, cause, (long long)offset);
}

static int fail_scan(const Reader *reader)
{
    const Scanner *const scanner = &reader->scanner;
    const off_t offset = scanner_offset(scanner);
    switch (scanner->fault) {
    case SCAN_UNREADABLE:
        return FAIL_ERRNO(reader->error, STAGE_USAGE, scanner->error, "cannot read %s",
                          reader->name);
    case SCAN_CUT_OFF:
        return fail_malformed(reader, offset, "it is cut off");
    case SCAN_TOO_DEEP:
        return FAIL(reader->error, STAGE_USAGE,
                    "%s is not a valid inventory: it is nested too deeply at byte %lld; the most "
                    "is %d levels",
                    reader->name, (long long)offset, SCANNER_DEEPEST);
    case SCAN_TOO_LONG:
        return fail_malformed(reader, offset, "a value is too long");
    default:
        return fail_malformed(reader, offset, "the JSON is malformed");
    }
}

/* Returns NULL once it has described the failure. */
static json_t *parse_value(Reader *reader)
{
    if (!scanner_take_value(&reader->scanner, &reader->text)) {
        fail_scan(reader);
        return NULL;
    }
    json_error_t fault;
    json_t *const value =
        json_loadb(reader->text.data, reader->text.length, JSON_DECODE_ANY, &fault);
    if (!value) {
        const off_t start = scanner_offset(&reader->scanner) - (off_t)reader->text.length;
        fail_malformed(reader, start + fault.position, fault.text);
    }
    return value;
}

static int skip_value(Reader *reader)
{
    return scanner_take_value(&reader->scanner, NULL) ? 0 : fail_scan(reader);
}

/* Returns NULL for a member that is not streamed. */
static off_t *start_of(InventoryFile *file, const char *key)
{
    for (Section section = 0; section < SECTION_COUNT; section++)
        if (same_text(section_names[section], key))
            return &file->starts[section];
    return same_text(key, "escapes") ? &file->baseline_start : NULL;
}

static int read_member(Reader *reader, InventoryFile *file, json_t *head)
{
    Scanner *const scanner = &reader->scanner;
    AUTO_JSON json_t *key = parse_value(reader);
    if (!key)
        return -1;
    if (!json_is_string(key) || !scanner_expect(scanner, ':'))
        return fail_scan(reader);

    off_t *const start = start_of(file, json_string_value(key));
    if (start && scanner_peek(scanner) == '[') {
        *start = scanner_offset(scanner);
        return skip_value(reader);
    }
    json_t *const value = parse_value(reader);
    return value ? json_object_set_new(head, json_string_value(key), value) : -1;
}

static int read_outline(Reader *reader, InventoryFile *file, json_t *head)
{
    Scanner *const scanner = &reader->scanner;
    scanner_skip_byte_order_mark(scanner);
    const int first = scanner_peek(scanner);
    if (first == '[')
        scanner_take_value(scanner, NULL); /* to name a worse fault, if it has one */
    if (scanner->fault != SCAN_OK)
        return fail_scan(reader);
    if (first != '{')
        return FAIL(reader->error, STAGE_USAGE, "%s is not an inventory: %s", reader->name,
                    first == EOF ? "it is empty" : "it does not hold a JSON object in UTF-8");

    scanner_accept(scanner, '{');
    for (bool is_first = true; !scanner_accept(scanner, '}'); is_first = false) {
        if (!is_first && !scanner_expect(scanner, ','))
            return fail_scan(reader);
        if (read_member(reader, file, head) < 0)
            return -1;
    }
    if (scanner_peek(scanner) != EOF)
        return fail_malformed(reader, scanner_offset(scanner), "more text follows its end");
    return 0;
}

static int fail_entries(const char *name, Error *error)
{
    return FAIL(error, STAGE_USAGE,
                "%s is not a valid baseline: \"escapes\" must be an array of objects, each with an "
                "\"op\" and a \"target\"",
                name);
}

static int check_head(const InventoryFile *file, const RunHead *head, Error *error)
{
    const char *const name = file->name;
    const char *const kind = file->is_baseline ? "baseline" : "inventory";
    const int version = file->is_baseline ? BASELINE_VERSION : INVENTORY_VERSION;
    if (!file->is_baseline && !same_optional(head->format, INVENTORY_FORMAT))
        return FAIL(error, STAGE_USAGE,
                    "%s is not an inventory: its \"format\" is not \"" INVENTORY_FORMAT "\"", name);
    if (head->version > version)
        return FAIL(error, STAGE_USAGE,
                    "%s is %s %s of version %lld, and this unscathed reads version %d; upgrade it",
                    name, file->is_baseline ? "a" : "an", kind, (long long)head->version, version);
    if (head->version < 1)
        return FAIL(error, STAGE_USAGE, "%s is not a valid %s: it has no version", name, kind);
    if (file->is_baseline)
        return file->baseline_start ? 0 : fail_entries(name, error);
    for (Section section = 0; section < SECTION_COUNT; section++)
        if (file->starts[section] == 0 && section != SECTION_NOTES && section != SECTION_INPUTS)
            return FAIL(error, STAGE_USAGE, "%s is not a valid inventory: it has no \"%s\" array",
                        name, section_names[section]);
    return 0;
}

static int read_record(const Cursor *cursor, AnyRecord *ret_record)
{
    Reader *const reader = cursor->state;
    const InventoryFile *const file = cursor->run->state;
    AUTO_JSON json_t *element = parse_value(reader);
    if (!element)
        return -1;
    if (file->is_baseline && !(member_text(element, "op") && member_text(element, "target")))
        return fail_entries(file->name, reader->error);
    if (!json_is_object(element))
        return fail_malformed(reader, scanner_offset(&reader->scanner), "an element is no object");
    if (file->is_baseline || !cursor->wants_only_escapes ||
        json_is_true(json_object_get(element, "escape")))
        record_from_json(section_schemas[cursor->section], element, ret_record);
    if (file->is_baseline)
        ret_record->effect.is_escape = true;
    return 0;
}

static bool next_record(Cursor *cursor, AnyRecord *ret_record)
{
    Run *const run = cursor->run;
    const InventoryFile *const file = run->state;
    const off_t start = file->starts[cursor->section];
    if (start == 0)
        return false;
    Reader *reader = cursor->state;
    if (!reader) {
        reader = cursor->state = NEW(Reader);
        *reader = (Reader){{.fd = file->fd, .chunk_offset = start + 1},
                           .name = file->name,
                           .error = &run->failure};
    }

    if (scanner_accept(&reader->scanner, ']'))
        return false;
    if (cursor->position > 0 && !scanner_expect(&reader->scanner, ','))
        run->has_failed = fail_scan(reader) < 0;
    else
        run->has_failed = (ret_record ? read_record(cursor, ret_record) : skip_value(reader)) < 0;
    return !run->has_failed;
}

static void end_reading(Cursor *cursor)
{
    buffer_free(&((Reader *)cursor->state)->text);
}

static void close_file(Run *run)
{
    InventoryFile *const file = run->state;
    close_descriptor(&file->fd);
    free(file->name);
    free(file);
}

int inventory_open_any(int fd, const char *name, bool takes_baseline, Run *ret_run, Error *error)
{
    static const RunSource source = {next_record, end_reading, close_file};
    InventoryFile *const file = NEW(InventoryFile);
    *file = (InventoryFile){.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0), .name = copy_text(name)};
    *ret_run = (Run){.source = &source, .state = file};
    Reader reader = {.scanner.fd = file->fd, .name = name, .error = error};
    AUTO_JSON json_t *head = allocated(json_object());
    int result = read_outline(&reader, file, head);
    buffer_free(&reader.text);
    ret_run->escapes.caches = scanner_offset(&reader.scanner) <= LARGEST_CACHED_RUN;

    record_from_json(&head_schema, head, &ret_run->head);
    file->is_baseline = takes_baseline && same_optional(ret_run->head.format, BASELINE_FORMAT);
    if (file->is_baseline) {
        memset(file->starts, 0, sizeof file->starts);
        file->starts[SECTION_EFFECTS] = file->baseline_start;
    }
    if (result == 0)
        result = check_head(file, &ret_run->head, error);
    if (result < 0)
        run_close(ret_run);
    return result;
}

int inventory_open(int fd, const char *name, Run *ret_run, Error *error)
{
    return inventory_open_any(fd, name, false, ret_run, error);
}

int inventory_write(Run *run, FILE *out, Error *error)
{
    AUTO_BUFFER Buffer json = {0};
    emit_raw(&json, NULL, "{");
    emit_members(&json, &head_schema, &run->head);
    for (Section section = 0; section < SECTION_COUNT; section++) {
        /* An empty list would say that the run had none. */
        if (section == SECTION_INPUTS && !run->head.lists_inputs)
            continue;
        buffer_printf(&json, ",\n\"%s\":[", section_names[section]);
        AUTO_CURSOR Cursor cursor = {.run = run, .section = section};
        for (const void *record; !ferror(out) && (record = cursor_next(&cursor));) {
            emit_raw(&json, NULL, "\n{");
            emit_members(&json, section_schemas[section], record);
            buffer_append_byte(&json, '}');
            if (json.length > CHUNK)
                emit_flush(&json, out);
        }
        buffer_append_byte(&json, ']');
    }
    if (run_check(run, error) < 0)
        return -1;
    fprintf(out, "%s}\n", buffer_text(&json));
    return 0;
}

int inventory_write_file(Run *run, int fd, Error *error)
{
    const int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    FILE *const out = copy < 0 ? NULL : fdopen(copy, "w");
    const int result = out ? inventory_write(run, out, error) : 0;
    const bool has_failed = !out || ferror(out);
    if (((out && fclose(out) != 0) || has_failed) && result == 0)
        return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot write the inventory");
    return result;
}

void baseline_write(const Escapes *escapes, const StringList *directories,
                    const Survivors *survivors, IdentityRules rules, FILE *out)
{
    AUTO_BUFFER Buffer json = {0};
    emit_raw(&json, NULL, "{");
    emit_text(&json, "format", BASELINE_FORMAT);
    emit_integer(&json, "version", BASELINE_VERSION);
    if (rules != IDENTITY_FIRST_RELEASE)
        emit_integer(&json, "identity", rules);
    if (directories->count > 0)
        emit_texts(&json, "directories", directories);
    if (survivors->count > 0)
        emit_raw(&json, "survivors", "[");
    for (size_t i = 0; i < survivors->count; i++) {
        emit_raw(&json, NULL, "\n  {");
        emit_members(&json, &survivor_schema, &survivors->items[i]);
        buffer_append_text(&json, i + 1 < survivors->count ? "}" : "}\n]");
    }
    emit_raw(&json, "escapes", "[");
    for (size_t i = 0; i < escapes->count; i++) {
        emit_raw(&json, NULL, "\n  {");
        emit_members(&json, &escape_schema, &escapes->items[i]);
        buffer_append_byte(&json, '}');
        emit_flush(&json, out);
    }
    fprintf(out, "%s%s]}\n", buffer_text(&json), escapes->count > 0 ? "\n" : "");
}
