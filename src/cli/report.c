#include "report/report.h"
#include "base/pathname.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "store/log.h"
#include "store/store.h"

#include <unistd.h>

/* Only a stored run has a history to replay. */
static char *replay_for(const Context *context, const char *inventory)
{
    AUTO_FREE char *directory = path_parent(inventory);
    const char *const id = path_base(directory);
    AUTO_FREE char *stored = store_inventory_path(context->store, id);
    AUTO_FREE char *log = log_path(context->store, id);
    if (!same_text(stored, inventory) && !same_text(log, inventory))
        return NULL;
    return history_command("replay", context_named_store(context), id);
}

int command_report(const Arguments *arguments, Error *error)
{
    const StringList *const runs = &arguments->operands;
    if (runs->count > 1)
        return FAIL(error, STAGE_USAGE, "report takes one run, but '%s' follows '%s'",
                    runs->items[1], runs->items[0]);
    const char *const run = runs->count > 0 ? runs->items[0] : NULL;
    AUTO_CONTEXT Context context = {0};
    if (context_open(&context, &arguments->flags, error) < 0)
        return -1;
    const Choice *const choice = choices_last(&context.choices, OPTION_FORMAT);
    ReportFormat format;
    ReportOptions settings = {.shows_all = choices_last(&context.choices, OPTION_ALL) != NULL};
    AUTO_FREE char *path = NULL;
    if (report_format_named(choice ? choice->value : "text", &format, error) < 0 ||
        read_color(&context.choices, STDOUT_FILENO, &settings.has_color, error) < 0 ||
        store_find_run(context.store, run, &path, error) < 0)
        return -1;

    AUTO_FREE char *full_report =
        settings.shows_all ? NULL : full_report_command(context_named_store(&context), run);
    settings.full_report = full_report;
    AUTO_FREE char *replay = replay_for(&context, path);
    settings.replay = replay;
    settings.store = context_named_store(&context);
    if (choices_last(&context.choices, OPTION_CONTENTS)) {
        if (format != FORMAT_HTML)
            return FAIL(error, STAGE_USAGE,
                        "--contents is for --format html; 'unscathed replay' shows a file as text");
        settings.contents_store = context.store;
    }
    return report_write(format, path, &settings, stdout, error);
}
