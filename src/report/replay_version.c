#include "report/replay_version.h"

#include "base/printable.h"
#include "base/text.h"
#include "report/unified.h"
#include "store/objects.h"

enum {
    LARGEST_COMPARED_FILE = 1024 * 1024,
    MOST_DIFF_LINES = 60,
    WIDEST_LINE = 200,
};

static void print_argv(Page *page, const char *label, const StringList *argv)
{
    AUTO_BUFFER Buffer text = {0};
    if (!argv || argv->count == 0)
        return;
    append_shell_words(&text, argv);
    shorten_printable(&text, WIDEST_LINE);
    page_detail(page, label, buffer_text(&text));
}

void replay_print_culprit(Page *page, const char *test, const StringList *argv)
{
    page_raw_detail(page, "test", test);
    print_argv(page, "by", argv);
}

static void append_state(Buffer *out, const State *state)
{
    if (!state_exists(state)) {
        buffer_append_text(out, "nothing there");
    } else if (state->target) {
        buffer_append_text(out, "symlink to ");
        append_printable(out, state->target);
    } else if (S_ISREG(state->mode)) {
        buffer_printf(out, "%jd byte%s, mode %04o", (intmax_t)state->size,
                      plural((uint64_t)state->size), state->mode & ALLPERMS);
    } else {
        buffer_printf(out, "%s, mode %04o", file_type_names[file_type_of(state->mode)],
                      state->mode & ALLPERMS);
    }
}

static void append_action(Buffer *out, const Replay *replay, const Version *version)
{
    static const char *const with_other[OP_COUNT] = {
        [OP_RENAME_FROM] = "renamed to ",
        [OP_RENAME_TO] = "renamed from ",
        [OP_LINK_FROM] = "linked as ",
        [OP_LINK_TO] = "linked from ",
    };
    if (!version->other)
        buffer_append_text(out, op_names[version->op]);
    else if (with_other[version->op])
        buffer_append_text(out, with_other[version->op]);
    else
        buffer_printf(out, "%s through ", op_names[version->op]);
    if (version->other)
        append_target(out, &replay->directories, version->other);
}

/* A file that was written under another name and then renamed: who wrote it there. */
static void print_writer(Page *page, const Replay *replay, const Version *version)
{
    const Timeline *const source = version->op == OP_RENAME_TO && version->other
                                       ? history_find(replay->history, version->other)
                                       : NULL;
    const Cause *writer = NULL;
    for (size_t i = 1; source && i < source->count && source->versions[i].cause != version->cause;
         i++)
        if (source->versions[i].op == OP_CREATE || source->versions[i].op == OP_WRITE)
            writer = source->versions[i].cause;
    if (writer && writer->command != version->cause->command)
        print_argv(page, "written", history_argv(replay->history, writer));
}

static void print_metadata(Page *page, const State *before, const State *after)
{
    AUTO_BUFFER Buffer text = {0};
    if (before->mode != after->mode)
        buffer_printf(&text, ", the mode (was %04o)", before->mode & ALLPERMS);
    if (before->owner != after->owner || before->group != after->group)
        buffer_printf(&text, ", the owner (%u:%u, was %u:%u)", after->owner, after->group,
                      before->owner, before->group);
    if (!same_digest(&before->attributes, &after->attributes))
        buffer_append_text(&text, ", extended attributes");
    page_detail(page, "changed",
                text.length > 0 ? text.data + strlen(", ") : "only the modification time");
}

/* Gives the empty text for a vacant name, and returns NULL; or else why there is no text. */
static const char *read_text(const Replay *replay, const State *state, Buffer *out)
{
    if (!S_ISREG(state->mode))
        return NULL;
    if (!state->is_saved)
        return "not saved";
    if (state->size > LARGEST_COMPARED_FILE)
        return "too big to compare";
    if (!replay->objects || objects_read(replay->objects, &state->content, out) < 0)
        return "the saved copy is damaged or missing";
    return strlen(buffer_text(out)) == out->length ? NULL : "binary";
}

static void print_digest(Page *page, const char *label, const State *state, const char *reason)
{
    if (!S_ISREG(state->mode))
        return;
    AUTO_FREE char *text =
        format_text("%jd bytes, sha256 %s%s%s", (intmax_t)state->size,
                    digest_is_set(&state->content) ? digest_text(&state->content).text : "unknown",
                    reason ? ", " : "", reason ? reason : "");
    page_detail(page, label, text);
}

/* The bar keeps a file's own text from the start of the line. */
static void print_diff_line(Page *page, const char *line)
{
    AUTO_BUFFER Buffer text = {0};
    AUTO_FREE char *rest = copy_text(line);
    for (char *cursor = rest, *piece; (piece = strsep(&cursor, "\t"));) {
        append_printable(&text, piece);
        buffer_append_text(&text, cursor ? "\t" : "");
    }
    shorten_printable(&text, WIDEST_LINE);
    buffer_append_text(&page->line, "    | ");
    if (line[0] == ' ')
        buffer_append_text(&page->line, buffer_text(&text));
    else
        page_append(page,
                    line[0] == '+'   ? STYLE_GOOD
                    : line[0] == '-' ? STYLE_BAD
                                     : STYLE_FAINT,
                    buffer_text(&text));
    page_end_line(page);
}

static void print_content(Page *page, const Replay *replay, const State *before, const State *after)
{
    AUTO_BUFFER Buffer old = {0};
    AUTO_BUFFER Buffer new = {0};
    const char *const no_old = read_text(replay, before, &old);
    const char *const no_new = read_text(replay, after, &new);
    if (no_old || no_new) {
        print_digest(page, "was", before, no_old);
        print_digest(page, "is", after, no_new);
        return;
    }
    AUTO_LIST StringList lines = {0};
    unified_diff(buffer_text(&old), buffer_text(&new), &lines);
    for (size_t i = 0; i < lines.count && i < MOST_DIFF_LINES; i++)
        print_diff_line(page, lines.items[i]);
    if (lines.count > MOST_DIFF_LINES)
        page_line(page, "    and %zu more lines; --at prints a whole version",
                  lines.count - MOST_DIFF_LINES);
}

static void print_head(Page *page, const Replay *replay, const Version *version, size_t at)
{
    AUTO_BUFFER Buffer text = {0};
    buffer_printf(&text, "version %zu: ", at);
    if (version->cause)
        append_action(&text, replay, version);
    else
        buffer_append_text(&text, "before the run");
    page_end_line(page);
    buffer_append_text(&page->line, "  ");
    page_append(page, STYLE_STRONG, buffer_text(&text));
    buffer_append_text(&page->line, "   (");
    if (version->is_unknown)
        buffer_append_text(&page->line, "the history ends before it says what this left");
    else
        append_state(&page->line, &version->state);
    buffer_append_byte(&page->line, ')');
    page_end_line(page);
}

void replay_print_version(Page *page, const Replay *replay, const Timeline *timeline, size_t at)
{
    const Version *const version = &timeline->versions[at];
    print_head(page, replay, version, at);
    if (!version->cause)
        return;
    replay_print_culprit(page, version->cause->test, history_argv(replay->history, version->cause));
    print_writer(page, replay, version);
    page_raw_detail(page, "call", version->cause->syscall ? version->cause->syscall : "unknown");
    if (version->is_unknown)
        return;
    const State *const before = &timeline->versions[at - 1].state;
    const Change change = state_compare(before, &version->state);
    if (change == CHANGE_NONE)
        page_detail(page, "changed", "nothing");
    else if (change == CHANGE_METADATA)
        print_metadata(page, before, &version->state);
    else
        print_content(page, replay, before, &version->state);
}
