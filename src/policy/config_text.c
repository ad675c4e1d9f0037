#include "policy/config_text.h"

#include "base/file.h"
#include "base/text.h"

#include <iconv.h>

typedef struct {
    const char *bytes;
    size_t size;
    const char *encoding;
} ByteOrderMark;

static const ByteOrderMark byte_order_marks[] = {
    {"\xff\xfe\0\0", 4, "UTF-32LE"},
    {"\0\0\xfe\xff", 4, "UTF-32BE"},
    {"\xff\xfe", 2, "UTF-16LE"},
    {"\xfe\xff", 2, "UTF-16BE"},
};

static const char *wide_encoding_of(const Buffer *bytes)
{
    for (size_t i = 0; i < COUNT_OF(byte_order_marks); i++) {
        const ByteOrderMark *const mark = &byte_order_marks[i];
        if (bytes->length >= mark->size && memcmp(bytes->data, mark->bytes, mark->size) == 0)
            return mark->encoding;
    }
    return NULL;
}

static bool convert_to_utf8(Buffer *text, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    Buffer converted = {0};
    char *from = text->data;
    size_t unread = text->length;
    const size_t room = 2 * unread;
    size_t unused = room;
    char *to = buffer_reserve(&converted, room);
    const bool is_valid = iconv(converter, &from, &unread, &to, &unused) != (size_t)-1;
    iconv_close(converter);
    buffer_commit(&converted, room - unused);
    buffer_free(text);
    *text = converted;
    return is_valid;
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
    const char *const encoding = wide_encoding_of(&text);
    if (encoding && !convert_to_utf8(&text, encoding))
        return FAIL(error, STAGE_POLICY, "%s cannot be read as %s; save it as UTF-8", name,
                    encoding);
    return split_lines(&text, name, lines, error);
}
