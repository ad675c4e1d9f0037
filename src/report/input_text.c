#include "report/input_text.h"

#include "base/printable.h"
#include "report/own_frames.h"

static const char *what_happened(const InputRecord *input)
{
    static const char *const phrases[ACCESS_COUNT + 1] = {
        [ACCESS_READ] = "was read",
        [ACCESS_PROBE] = "was looked at",
        [ACCESS_LIST] = "was listed",
        [ACCESS_COUNT] = "was used",
    };
    return input->is_found ? phrases[input->access] : "was looked for, and is not there";
}

bool input_text_next(InputText *text)
{
    text->cursor.run = text->run;
    text->cursor.section = SECTION_INPUTS;
    do
        text->input = text->run ? cursor_next(&text->cursor) : NULL;
    while (text->input && text->input->is_escape);
    const InputRecord *const input = text->input;
    if (!input)
        return false;

    Buffer words = {0};
    append_target(&words, text->directories, input->target);
    replace_text(&text->description.target, buffer_take(&words));
    replace_text(&text->description.happened, copy_text(what_happened(input)));
    replace_text(&text->description.test, printable_copy(input->test.name));
    replace_text(&text->description.made_by, printable_copy(input->made_by));
    replace_text(&text->description.source, describe_source(&input->source));
    const bool has_command = command_tree_describe(text->command_tree, input->command, &words);
    replace_text(&text->description.command, has_command ? buffer_take(&words) : NULL);
    return true;
}

void input_text_free(InputText *text)
{
    cursor_close(&text->cursor);
    description_free(&text->description);
}

size_t count_inputs(Run *run)
{
    size_t count = 0;
    FOR_EACH (InputRecord, input, run)
        count += !input->is_escape;
    return count;
}
