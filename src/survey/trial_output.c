#include "survey/trial_output.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

enum {
    LONGEST_LINE = 64 * 1024,
    MOST_LINES = 100000,
};

/* Times and counts differ between runs, and so does the padding around them. */
static char *line_key(const char *text, const char *line)
{
    Buffer key = {0};
    buffer_printf(&key, "%s\n", text);
    for (; *line; line++)
        if (!isdigit((unsigned char)*line) && !isspace((unsigned char)*line))
            buffer_append_byte(&key, *line);
    return buffer_take(&key);
}

void output_finish(TrialOutput *output)
{
    const char *const line = buffer_text(&output->line);
    for (size_t i = 0; i < output->wanted.count && map_count(&output->lines) < MOST_LINES; i++) {
        if (!strstr(line, output->wanted.items[i]))
            continue;
        AUTO_FREE char *key = line_key(output->wanted.items[i], line);
        map_put(&output->lines, text_key(key), output->wanted.items[i]);
    }
    if (output->progress && *line)
        output->ticks += regex_count(output->progress, line);
    buffer_truncate(&output->line, 0);
}

static void keep(TrialOutput *output, const char *bytes, size_t size)
{
    Buffer *const tail = &output->tail;
    const size_t for_head = MIN(size, KEPT_HEAD - output->head.length);
    buffer_append(&output->head, bytes, for_head);
    buffer_append(tail, bytes + for_head, size - for_head);
    output->total += size;
    if (tail->length > 2 * (size_t)KEPT_TAIL) {
        memmove(tail->data, tail->data + tail->length - KEPT_TAIL, KEPT_TAIL);
        buffer_truncate(tail, KEPT_TAIL);
    }
}

void output_add(TrialOutput *output, const char *bytes, size_t size)
{
    keep(output, bytes, size);
    for (size_t i = 0; (output->wanted.count > 0 || output->progress) && i < size; i++) {
        const bool ends_line = bytes[i] == '\n' || bytes[i] == '\r';
        if (ends_line || output->line.length == LONGEST_LINE)
            output_finish(output);
        if (bytes[i] != '\0' && !ends_line)
            buffer_append_byte(&output->line, bytes[i]);
    }
}

bool output_has_new_line(const TrialOutput *output, const char *text, const TrialOutput *control)
{
    for (const MapEntry *entry = map_first(&output->lines); entry; entry = map_next(entry))
        if (same_text(map_value(entry), text) &&
            !(control && map_contains(&control->lines, text_key(map_key_text(entry)))))
            return true;
    return false;
}

void output_append_kept(const TrialOutput *output, Buffer *out)
{
    const size_t tail = MIN(output->tail.length, KEPT_TAIL);
    const uint64_t left_out = output->total - output->head.length - tail;
    buffer_append(out, buffer_text(&output->head), output->head.length);
    if (left_out > 0)
        buffer_printf(out, "\nunscathed: %" PRIu64 " bytes of output are left out here\n",
                      left_out);
    buffer_append(out, buffer_text(&output->tail) + output->tail.length - tail, tail);
}

void output_drop_kept(TrialOutput *output)
{
    buffer_free(&output->line);
    buffer_free(&output->head);
    buffer_free(&output->tail);
    output->total = 0;
}

void output_free(TrialOutput *output)
{
    output_drop_kept(output);
    map_free(&output->lines, NULL);
    list_free(&output->wanted);
    regex_free(output->progress);
    output->progress = NULL;
}
