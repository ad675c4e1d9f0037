#include "report/escape_text.h"

#include "base/printable.h"
#include "report/own_frames.h"
#include "report/test_file.h"

static void describe(EscapeText *text, const SummaryPart *part)
{
    const EffectRecord *const effect = text->effect;
    const RunDirectories *const directories = &text->summary->directories;
    const CommandTree *const tree = &text->summary->command_tree;
    const RanCommand *const command = command_tree_find(tree, effect->command);
    if (!part->mutant && !text->suggested.run)
        text->suggested =
            (SuggestedRules){directories, &part->escapes.identities, .run = part->escapes.run};
    AUTO_FREE char *pattern =
        part->mutant ? NULL : suggested_rule(&text->suggested, effect).pattern;
    text->description.mutant = part->name;
    replace_text(&text->description.test, printable_copy(effect->test.name));
    replace_text(&text->description.remedy,
                 pattern ? format_text("%s %s", suggested_option(effect), pattern) : NULL);
    replace_text(&text->description.source, describe_source(&effect->source));
    text->line = effect->source.line;
    replace_text(&text->file, effect->source.file && text->line > 0
                                  ? copy_text(effect->source.file)
                                  : find_test_file(effect, directories->root,
                                                   command ? command->cwd : NULL, &text->line));

    Buffer words = {0};
    append_target(&words, directories, effect->target);
    replace_text(&text->description.target, buffer_take(&words));
    describe_effect(&words, effect, escape_details(&part->escapes, effect));
    replace_text(&text->description.happened, buffer_take(&words));
    replace_text(&text->description.command, command_tree_describe(tree, effect->command, &words)
                                                 ? buffer_take(&words)
                                                 : printable_copy(effect->by));
}

/* The effects are gone through once for each rank that has any, so that none has to be kept. */
bool escape_text_next(EscapeText *text)
{
    for (; text->rank < RANK_COUNT; text->rank++, text->part = 0) {
        for (; text->part < text->summary->part_count; text->part++) {
            const SummaryPart *const part = &text->summary->parts[text->part];
            text->cursor.run = part->escapes.run;
            text->cursor.section = SECTION_EFFECTS;
            text->effect = next_of_rank(&text->cursor, &part->escapes, text->rank);
            if (text->effect) {
                describe(text, part);
                return true;
            }
            cursor_close(&text->cursor);
            text->cursor = (Cursor){0};
        }
    }
    return false;
}

void escape_text_free(EscapeText *text)
{
    suggested_free(&text->suggested);
    cursor_close(&text->cursor);
    description_free(&text->description);
    free(text->file);
}
