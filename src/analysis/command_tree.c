#include "analysis/command_tree.h"

#include "base/pathname.h"
#include "base/printable.h"
#include "base/text.h"
#include "store/field.h"

enum {
    COMMAND_WIDTH = 100,
    NAME_WIDTH = 32,
    MOST_ANCESTORS = 4,
    MOST_KEPT_WORDS = 24,
};

typedef struct {
    RanCommand invocation;
    char *name;
    char *words;
} CommandSummary;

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

static void free_brief(void *value)
{
    CommandSummary *const brief = value;
    if (!brief)
        return;
    list_free(&brief->invocation.argv);
    free(brief->invocation.cwd);
    free(brief->name);
    free(brief->words);
    free(brief);
}

static void add_command(const json_t *command, void *context)
{
    CommandTree *const command_tree = context;
    AUTO_LIST StringList argv = {0};
    field_list(command, "argv", &argv);
    if (argv.count == 0) {
        char *const exe = field_bytes(command, "exe");
        list_add_owned(&argv, exe ? exe : copy_text("unknown"));
    }
    CommandSummary *const brief = NEW(CommandSummary);
    brief->invocation.parent = field_integer(command, "parent", 0);
    brief->invocation.cwd = field_bytes(command, "cwd");
    brief->invocation.is_cut = argv.count > MOST_KEPT_WORDS;
    for (size_t i = 0; i < argv.count && i < MOST_KEPT_WORDS; i++)
        list_add(&brief->invocation.argv, argv.items[i]);
    Buffer text = {0};
    append_shell_word(&text, program_name(&argv));
    brief->name = take_shortened(&text, NAME_WIDTH);
    if (argv.items[0][0] == '/')
        replace_text(&argv.items[0], copy_text(path_base(argv.items[0])));
    append_shell_words(&text, &argv);
    brief->words = take_shortened(&text, COMMAND_WIDTH);
    free_brief(
        map_put(&command_tree->commands, NUMBER_KEY(field_integer(command, "id", -1)), brief));
}

int command_tree_load(CommandTree *command_tree, const Inventory *inventory, Error *error)
{
    return inventory_visit(inventory, SECTION_COMMANDS, add_command, command_tree, error);
}

static const CommandSummary *find_command(const CommandTree *command_tree, int64_t id)
{
    return id > 0 ? map_get(&command_tree->commands, NUMBER_KEY(id)) : NULL;
}

const RanCommand *command_tree_invocation(const CommandTree *command_tree, int64_t id)
{
    const CommandSummary *const brief = find_command(command_tree, id);
    return brief ? &brief->invocation : NULL;
}

/* The nearest ancestors and the very first, with a run of one program named once. */
static void append_ancestors(const CommandTree *command_tree, const CommandSummary *brief,
                             Buffer *out)
{
    const char *last = NULL;
    size_t count = 0;
    for (size_t step = 0; step < LONGEST_COMMAND_TREE; step++) {
        brief = find_command(command_tree, brief->invocation.parent);
        if (!brief)
            break;
        if (same_optional(brief->name, last))
            continue;
        last = brief->name;
        if (++count < MOST_ANCESTORS)
            buffer_printf(out, "%s <- %s", count == 1 ? "  " : "", last);
    }
    if (count >= MOST_ANCESTORS)
        buffer_printf(out, "%s <- %s", count > MOST_ANCESTORS ? " <- ..." : "", last);
}

bool command_tree_describe(const CommandTree *command_tree, int64_t id, Buffer *out)
{
    const CommandSummary *const brief = find_command(command_tree, id);
    if (!brief)
        return false;
    buffer_append_text(out, brief->words);
    append_ancestors(command_tree, brief, out);
    return true;
}

void command_tree_free(CommandTree *command_tree)
{
    map_free(&command_tree->commands, free_brief);
}
