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

void append_number(Buffer *out, int64_t number)
{
    char digits[24];
    char *start = digits + sizeof digits;
    for (uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
         rest > 0 || start == digits + sizeof digits; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (number < 0)
        *--start = '-';
    buffer_append(out, start, (size_t)(digits + sizeof digits - start));
}
