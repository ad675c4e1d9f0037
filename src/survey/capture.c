#include "survey/capture.h"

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

void capture_finish(Capture *capture)
{
    const char *const line = buffer_text(&capture->line);
    for (size_t i = 0; i < capture->wanted.count && map_count(&capture->lines) < MOST_LINES; i++) {
        if (!strstr(line, capture->wanted.items[i]))
            continue;
        AUTO_FREE char *key = line_key(capture->wanted.items[i], line);
        map_put(&capture->lines, text_key(key), capture->wanted.items[i]);
    }
    if (capture->progress && *line)
        capture->ticks += regex_count(capture->progress, line);
    buffer_truncate(&capture->line, 0);
}

static void keep(Capture *capture, const char *bytes, size_t size)
{
    Buffer *const tail = &capture->tail;
    const size_t for_head = MIN(size, KEPT_HEAD - capture->head.length);
    buffer_append(&capture->head, bytes, for_head);
    buffer_append(tail, bytes + for_head, size - for_head);
    capture->total += size;
    if (tail->length > 2 * (size_t)KEPT_TAIL) {
        memmove(tail->data, tail->data + tail->length - KEPT_TAIL, KEPT_TAIL);
        buffer_truncate(tail, KEPT_TAIL);
    }
}

void capture_add(Capture *capture, const char *bytes, size_t size)
{
    keep(capture, bytes, size);
    for (size_t i = 0; (capture->wanted.count > 0 || capture->progress) && i < size; i++) {
        const bool ends_line = bytes[i] == '\n' || bytes[i] == '\r';
        if (ends_line || capture->line.length == LONGEST_LINE)
            capture_finish(capture);
        if (bytes[i] != '\0' && !ends_line)
            buffer_append_byte(&capture->line, bytes[i]);
    }
}

bool capture_has_new_line(const Capture *capture, const char *text, const Capture *control)
{
    for (const MapEntry *entry = map_first(&capture->lines); entry; entry = map_next(entry))
        if (same_text(map_value(entry), text) &&
            !(control && map_contains(&control->lines, text_key(map_key_text(entry)))))
            return true;
    return false;
}

void capture_append_kept(const Capture *capture, Buffer *out)
{
    const size_t tail = MIN(capture->tail.length, KEPT_TAIL);
    const uint64_t left_out = capture->total - capture->head.length - tail;
    buffer_append(out, buffer_text(&capture->head), capture->head.length);
    if (left_out > 0)
        buffer_printf(out, "\nunscathed: %" PRIu64 " bytes of output are left out here\n",
                      left_out);
    buffer_append(out, buffer_text(&capture->tail) + capture->tail.length - tail, tail);
}

void capture_drop_output(Capture *capture)
{
    buffer_free(&capture->line);
    buffer_free(&capture->head);
    buffer_free(&capture->tail);
    capture->total = 0;
}

void capture_free(Capture *capture)
{
    capture_drop_output(capture);
    map_free(&capture->lines, NULL);
    list_free(&capture->wanted);
    regex_free(capture->progress);
    capture->progress = NULL;
}
