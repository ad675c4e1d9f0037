#include "report/text_listing.h"

#include "base/printable.h"
#include "base/text.h"
#include "report/net_change.h"
#include "store/json_read.h"

typedef struct {
    Page *page;
    const char *title; /* until it has been printed */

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

static void begin_row(Listing *listing, CommandId command)
{
    print_title_once(listing);
    AUTO_FREE char *number = format_text("  #%-4u ", command);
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

static void end_row(Page *page, const char *test, Buffer *remarks)
{
    add_remark(remarks, "test ", test);
    if (remarks->length > 0) {
        buffer_append_byte(remarks, ')');
        page_append(page, STYLE_FAINT, buffer_text(remarks));
    }
    page_end_line(page);
}

static void add_ending(Buffer *remarks, const CommandRecord *command)
{
    if (command->outcome == COMMAND_STUBBED || command->outcome == COMMAND_FAILED) {
        add_remark(remarks, "", command_outcome_names[command->outcome]);
        add_remark(remarks, "", command->error);
    } else if (command->exit.signal > 0) {
        add_remark(remarks, "killed by ", "");
        append_signal_name(remarks, command->exit.signal);
    } else if (command->exit.code >= 0) {
        add_remark(remarks, "status ", "");
        append_number(remarks, command->exit.code);
    }
}

static void list_commands(Page *page)
{
    Listing listing = {page, "commands"};
    FOR_EACH (CommandRecord, command, page->run) {
        AUTO_BUFFER Buffer remarks = {0};
        begin_row(&listing, command->id);
        append_shell_words(&page->line, &command->argv);
        if (command->parent != NO_COMMAND)
            buffer_printf(&remarks, "   (from #%u", command->parent);
        add_ending(&remarks, command);
        end_row(page, command->test.name, &remarks);
    }
}

static void list_effects(Page *page, const char *title, bool wants_escapes)
{
    Listing listing = {page, title};
    FOR_EACH (EffectRecord, effect, page->run) {
        if (effect->is_escape != wants_escapes)
            continue;
        begin_row(&listing, effect->command);
        buffer_printf(&page->line, "%-11s ", op_names[effect->op]);
        append_target(&page->line, &page->directories, effect->target);

        AUTO_BUFFER Buffer remarks = {0};
        if (effect->count > 1)
            buffer_printf(&remarks, "   (%lld times", (long long)effect->count);
        add_remark(&remarks, "", effect->detail);
        add_remark(&remarks, "", outcome_names[effect->outcome]);
        add_remark(&remarks, "", effect->error);
        add_remark(&remarks, "rule: ", effect->rule);
        end_row(page, effect->test.name, &remarks);
    }
}

static void list_changes(Page *page)
{
    Listing listing = {page, "net changes"};
    FOR_EACH (ChangeRecord, change, page->run) {
        print_title_once(&listing);
        buffer_append_text(&page->line, "  ");
        append_target(&page->line, &page->directories, change->path);
        buffer_append_text(&page->line, "   ");
        net_change_describe(&page->line, change);
        page_end_line(page);
    }
}

void print_listing(Page *page)
{
    list_commands(page);
    list_effects(page, "escapes, by command", true);
    list_changes(page);
    list_effects(page, "allowed effects, by command", false);
}
