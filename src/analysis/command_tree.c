#include "analysis/command_tree.h"

#include "base/pathname.h"
#include "base/printable.h"
#include "base/text.h"
#include "store/json_read.h"

enum {
    COMMAND_WIDTH = 100,
    NAME_WIDTH = 32,
    MOST_ANCESTORS = 4,
    MOST_KEPT_WORDS = 24,
};

static char *take_shortened(Buffer *text, size_t width)
{
    shorten_printable(text, width);
    return buffer_take(text);
}

/* For an interpreter, the script or module says more than its own name does. */
static const char *program_name(const StringList *argv)
{
    const char *const name = path_base(argv->items[0]);
    const bool is_interpreter =
        after_prefix(name, "python") || is_one_of(name, "sh bash dash node perl ruby");
    if (is_interpreter && argv->count > 2 && same_text(argv->items[1], "-m"))
        return argv->items[2];
    if (is_interpreter && argv->count > 1 && argv->items[1][0] != '-')
        return path_base(argv->items[1]);
    return name;
}

static void free_command(void *value)
{
    RanCommand *const command = value;
    if (!command)
        return;
    list_free(&command->argv);
    free(command->cwd);
    free(command->name);
    free(command->words);
    free(command);
}

static RanCommand *summarize(const CommandRecord *record)
{
    AUTO_LIST StringList argv = {0};
    list_add_all(&argv, &record->argv);
    if (argv.count == 0)
        list_add(&argv, record->exe ? record->exe : "unknown");
    RanCommand *const command = NEW(RanCommand);
    command->parent = record->parent;
    command->cwd = copy_optional(record->cwd);
    command->is_of_hooked_test = record->test.name && record->test.named_by == NAMED_BY_MARKER;
    command->is_cut = argv.count > MOST_KEPT_WORDS;
    for (size_t i = 0; i < argv.count && i < MOST_KEPT_WORDS; i++)
        list_add(&command->argv, argv.items[i]);
    Buffer text = {0};
    append_shell_word(&text, program_name(&argv));
    command->name = take_shortened(&text, NAME_WIDTH);
    if (argv.items[0][0] == '/')
        replace_text(&argv.items[0], copy_text(path_base(argv.items[0])));
    append_shell_words(&text, &argv);
    command->words = take_shortened(&text, COMMAND_WIDTH);
    return command;
}

void command_tree_load(CommandTree *tree, Run *run)
{
    FOR_EACH (CommandRecord, record, run)
        free_command(map_put(&tree->commands, NUMBER_KEY(record->id), summarize(record)));
}

const RanCommand *command_tree_find(const CommandTree *tree, CommandId id)
{
    return id != NO_COMMAND ? map_get(&tree->commands, NUMBER_KEY(id)) : NULL;
}

/* The nearest ancestors and the very first, with a run of one program named once. */
static void append_ancestors(const CommandTree *tree, const RanCommand *command, Buffer *out)
{
    const char *last = NULL;
    size_t count = 0;
    for (size_t step = 0; step < DEEPEST_COMMAND_TREE; step++) {
        command = command_tree_find(tree, command->parent);
        if (!command)
            break;
        if (same_optional(command->name, last))
            continue;
        last = command->name;
        if (++count < MOST_ANCESTORS)
            buffer_printf(out, "%s <- %s", count == 1 ? "  " : "", last);
    }
    if (count >= MOST_ANCESTORS)
        buffer_printf(out, "%s <- %s", count > MOST_ANCESTORS ? " <- ..." : "", last);
}

bool command_tree_describe(const CommandTree *tree, CommandId id, Buffer *out)
{
    const RanCommand *const command = command_tree_find(tree, id);
    if (!command)
        return false;
    buffer_append_text(out, command->words);
    append_ancestors(tree, command, out);
    return true;
}

void command_tree_free(CommandTree *tree)
{
    map_free(&tree->commands, free_command);
}
