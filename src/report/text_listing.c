#include "report/text_listing.h"

#include "base/text.h"
#include "report/net_change.h"
#include "store/field.h"

typedef struct {
    Page *page;
    const char *title; /* until it has been printed */
    bool wants_escapes;
} Listing;

static void print_title_once(Listing *listing)
{
    Page *const page = listing->page;
    if (listing->title) {
        page_end_line(page);
        page_heading(page, STYLE_STRONG, listing->title);
        page_end_line(page);
        listing->title = NULL;
    }
}

static void begin_row(Listing *listing, int64_t command)
{
    print_title_once(listing);
    AUTO_FREE char *number = format_text("  #%-4lld ", (long long)command);
    page_append(listing->page, STYLE_FAINT, number);
}

/* Adds to the remarks in parentheses at the end of a row. */
static void add_remark(Buffer *remarks, const char *label, const char *text)
{
    if (!text)
        return;
    buffer_printf(remarks, "%s%s", remarks->length > 0 ? ", " : "   (", label);
    append_printable(remarks, text);
}

static void end_row(Page *page, const json_t *element, Buffer *remarks)
{
    AUTO_FREE char *test = field_bytes(element, "test");
    add_remark(remarks, "test ", test);
    if (remarks->length > 0) {
        buffer_append_byte(remarks, ')');
        page_append(page, STYLE_FAINT, buffer_text(remarks));
    }
    page_end_line(page);
}

static void add_ending(Buffer *remarks, const json_t *command)
{
    const json_t *const ending = json_object_get(command, "exit");
    const int64_t code = field_integer(ending, "code", -1);
    const int64_t signal = field_integer(ending, "signal", 0);
    if (!same_optional(field_text(command, "outcome"), "ran")) {
        add_remark(remarks, "", field_text(command, "outcome"));
        add_remark(remarks, "", field_text(command, "errno"));
    } else if (signal > 0) {
        add_remark(remarks, "ended by ", "");
        append_signal_name(remarks, signal);
    } else if (code >= 0) {
        add_remark(remarks, "status ", "");
        buffer_printf(remarks, "%lld", (long long)code);
    }
}

static void list_command(const json_t *command, void *context)
{
    Listing *const listing = context;
    AUTO_LIST StringList argv = {0};
    field_list(command, "argv", &argv);
    begin_row(listing, field_integer(command, "id", 0));
    append_shell_words(&listing->page->line, &argv);

    AUTO_BUFFER Buffer remarks = {0};
    const int64_t parent = field_integer(command, "parent", 0);
    if (parent > 0)
        buffer_printf(&remarks, "   (from #%lld", (long long)parent);
    add_ending(&remarks, command);
    end_row(listing->page, command, &remarks);
}

static void list_effect(const json_t *effect, void *context)
{
    Listing *const listing = context;
    Page *const page = listing->page;
    if (field_is_true(effect, "escape") != listing->wants_escapes)
        return;
    const char *const op = field_text(effect, "op");
    AUTO_FREE char *target = read_target(effect);
    AUTO_BUFFER Buffer op_text = {0};
    append_printable(&op_text, op ? op : "unknown");
    begin_row(listing, field_integer(effect, "command", 0));
    buffer_printf(&page->line, "%-11s ", buffer_text(&op_text));
    append_target(&page->line, &page->directories, target);

    AUTO_BUFFER Buffer remarks = {0};
    const int64_t count = field_integer(effect, "count", 1);
    if (count > 1)
        buffer_printf(&remarks, "   (%lld times", (long long)count);
    add_remark(&remarks, "", field_text(effect, "detail"));
    add_remark(&remarks, "", field_text(effect, "outcome"));
    add_remark(&remarks, "", field_text(effect, "errno"));
    add_remark(&remarks, "rule: ", field_text(effect, "rule"));
    end_row(page, effect, &remarks);
}

static void list_change(const json_t *change, void *context)
{
    Listing *const listing = context;
    Page *const page = listing->page;
    AUTO_FREE char *path = field_bytes(change, "path");
    print_title_once(listing);
    buffer_append_text(&page->line, "  ");
    append_target(&page->line, &page->directories, path ? path : "unknown");
    buffer_append_text(&page->line, "   ");
    net_change_describe(&page->line, change);
    page_end_line(page);
}

int print_listing(Page *page, Error *error)
{
    Listing commands = {.page = page, .title = "commands"};
    Listing escapes = {.page = page, .title = "escapes, by command", .wants_escapes = true};
    Listing changes = {.page = page, .title = "net changes"};
    Listing allowed = {.page = page, .title = "allowed effects, by command"};
    if (inventory_visit(page->inventory, SECTION_COMMANDS, list_command, &commands, error) < 0 ||
        inventory_visit(page->inventory, SECTION_EFFECTS, list_effect, &escapes, error) < 0 ||
        inventory_visit(page->inventory, SECTION_CHANGES, list_change, &changes, error) < 0)
        return -1;
    return inventory_visit(page->inventory, SECTION_EFFECTS, list_effect, &allowed, error);
}
