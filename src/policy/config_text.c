#include "policy/config_text.h"

#include "base/file.h"
#include "base/text.h"

typedef struct {
    const char *bytes; /* one unit */
    Encoding encoding;
    const char *name;
} ByteOrderMark;

static const ByteOrderMark byte_order_marks[] = {
    {"\xff\xfe\0\0", {4, false}, "UTF-32LE"},
    {"\0\0\xfe\xff", {4, true}, "UTF-32BE"},
    {"\xff\xfe", {2, false}, "UTF-16LE"},
    {"\xfe\xff", {2, true}, "UTF-16BE"},
};

static const ByteOrderMark *wide_mark_of(const Buffer *bytes)
{
    for (size_t i = 0; i < COUNT_OF(byte_order_marks); i++) {
        const ByteOrderMark *const mark = &byte_order_marks[i];
        const size_t size = mark->encoding.width;
        if (bytes->length >= size && memcmp(bytes->data, mark->bytes, size) == 0)
            return mark;
    }
    return NULL;
}

static int split_lines(const Buffer *text, const char *name, StringList *lines, Error *error)
{
    const char *line = buffer_text(text);
    const char *const end = line + text->length;
    while (line < end) {
        const size_t length = strcspn(line, "\r\n");
        if (line + length < end && line[length] == '\0')
            return FAIL(error, STAGE_POLICY, "%s:%zu: there is a NUL byte; save the file as UTF-8",
                        name, lines->count + 1);
        if (length > CONFIG_LONGEST_LINE)
            return FAIL(error, STAGE_POLICY,
                        "%s:%zu: the line is longer than %d bytes; write one option a line", name,
                        lines->count + 1, CONFIG_LONGEST_LINE);
        list_add_owned(lines, copy_prefix(line, length));
        line += length + (after_prefix(line + length, "\r\n") ? 2 : 1);
    }
    return 0;
}

int config_read_lines(const char *path, const char *name, StringList *lines, Error *error)
{
    AUTO_BUFFER Buffer text = {0};
    const int result = read_file_at(AT_FDCWD, path, (size_t)CONFIG_MOST_MEBIBYTES << 20, &text);
    if (result == -EFBIG)
        return FAIL(error, STAGE_POLICY, "%s is larger than %d MiB, the most for a config file",
                    name, CONFIG_MOST_MEBIBYTES);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_POLICY, result, "cannot read the config file %s", name);
    const ByteOrderMark *const mark = wide_mark_of(&text);
    AUTO_BUFFER Buffer converted = {0};
    if (mark && !append_as_utf8(&converted, text.data, text.length, mark->encoding))
        return FAIL(error, STAGE_POLICY, "%s cannot be read as %s; save it as UTF-8", name,
                    mark->name);
    return split_lines(mark ? &converted : &text, name, lines, error);
}
