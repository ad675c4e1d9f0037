#include "store/reader.h"

#include "base/text.h"
#include "store/field.h"
#include "store/json_scanner.h"

typedef struct {
    Scanner scanner;
    Buffer text;
    const char *name;
    Error *error;
} Reader;

static void reader_free(Reader *reader)
{
    buffer_free(&reader->text);
}
#define AUTO_READER __attribute__((cleanup(reader_free)))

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

static Section section_named(const char *name)
{
    Section section = 0;
    while (section < SECTION_COUNT && !same_text(section_name(section), name))
        section++;
    return section;
}

static int read_member(Reader *reader, Inventory *inventory)
{
    Scanner *const scanner = &reader->scanner;
    AUTO_JSON json_t *key = parse_value(reader);
    if (!key)
        return -1;
    if (!json_is_string(key) || !scanner_expect(scanner, ':'))
        return fail_scan(reader);
    const Section section = section_named(json_string_value(key));
    if (section < SECTION_COUNT && scanner_peek(scanner) == '[') {
        inventory->starts[section] = scanner_offset(scanner);
        return skip_value(reader);
    }
    json_t *const value = parse_value(reader);
    if (!value)
        return -1;
    json_object_set_new(inventory->head, json_string_value(key), value);
    return 0;
}

static int read_outline(Reader *reader, Inventory *inventory)
{
    Scanner *const scanner = &reader->scanner;
    scanner_skip_byte_order_mark(scanner);
    inventory->start = scanner_offset(scanner);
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
        if (read_member(reader, inventory) < 0)
            return -1;
    }
    if (scanner_peek(scanner) != EOF)
        return fail_malformed(reader, scanner_offset(scanner), "more text follows its end");
    return 0;
}

int inventory_check(const Inventory *inventory, Error *error)
{
    const char *const name = inventory->name;
    if (!same_optional(field_text(inventory->head, "format"), INVENTORY_FORMAT))
        return FAIL(error, STAGE_USAGE,
                    "%s is not an inventory: its \"format\" is not \"" INVENTORY_FORMAT "\"", name);
    const long long version = field_integer(inventory->head, "version", 0);
    if (version > INVENTORY_VERSION)
        return FAIL(error, STAGE_USAGE,
                    "%s is an inventory of version %lld, and this unscathed reads version %d; "
                    "upgrade it",
                    name, version, INVENTORY_VERSION);
    if (version < 1)
        return FAIL(error, STAGE_USAGE, "%s is not a valid inventory: it has no version", name);
    for (Section section = 0; section < SECTION_COUNT; section++)
        if (inventory->starts[section] == 0 && section != SECTION_NOTES)
            return FAIL(error, STAGE_USAGE, "%s is not a valid inventory: it has no \"%s\" array",
                        name, section_name(section));
    return 0;
}

int inventory_open_unchecked(int fd, const char *name, Inventory *ret_inventory, Error *error)
{
    AUTO_READER Reader reader = {.scanner.fd = fd, .name = name, .error = error};
    Inventory inventory = {.fd = fd, .name = name, .head = allocated(json_object())};
    if (read_outline(&reader, &inventory) < 0) {
        inventory_close(&inventory);
        return -1;
    }
    *ret_inventory = inventory;
    return 0;
}

int inventory_open(int fd, const char *name, Inventory *ret_inventory, Error *error)
{
    if (inventory_open_unchecked(fd, name, ret_inventory, error) < 0)
        return -1;
    if (inventory_check(ret_inventory, error) == 0)
        return 0;
    inventory_close(ret_inventory);
    return -1;
}

static int visit_element(Reader *reader, ElementVisitor *visit, void *context)
{
    AUTO_JSON json_t *element = parse_value(reader);
    if (!element)
        return -1;
    if (!json_is_object(element))
        return fail_malformed(reader, scanner_offset(&reader->scanner), "an element is no object");
    if (visit)
        visit(element, context);
    return 0;
}

int inventory_visit_some(const Inventory *inventory, Section section, ElementChooser *choose,
                         ElementVisitor *visit, void *context, Error *error)
{
    if (inventory->starts[section] == 0)
        return 0;
    AUTO_READER Reader reader = {
        .scanner = {.fd = inventory->fd, .chunk_offset = inventory->starts[section]},
        .name = inventory->name,
        .error = error,
    };
    Scanner *const scanner = &reader.scanner;
    if (!scanner_expect(scanner, '['))
        return fail_scan(&reader);
    for (size_t index = 0; !scanner_accept(scanner, ']'); index++) {
        if (index > 0 && !scanner_expect(scanner, ','))
            return fail_scan(&reader);
        const bool is_chosen = !choose || choose(index, context);
        if ((is_chosen ? visit_element(&reader, visit, context) : skip_value(&reader)) < 0)
            return -1;
    }
    return 0;
}

int inventory_visit(const Inventory *inventory, Section section, ElementVisitor *visit,
                    void *context, Error *error)
{
    return inventory_visit_some(inventory, section, NULL, visit, context, error);
}

void inventory_close(Inventory *inventory)
{
    json_decref(inventory->head);
    inventory->head = NULL;
}
