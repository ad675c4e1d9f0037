#include "base/printable.h"

#include "base/text.h"

char *printable_copy(const char *text)
{
    if (!text)
        return NULL;
    Buffer out = {0};
    append_printable(&out, text);
    return buffer_take(&out);
}

void shorten_printable(Buffer *text, size_t width)
{
    if (text->length <= width)
        return;
    while (width > 0 && (text->data[width] & 0xc0) == 0x80)
        width--;
    buffer_truncate(text, width);
    buffer_append_text(text, "...");
}
