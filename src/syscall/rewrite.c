#include "syscall/rewrite.h"

static RawCall *rewritten(Call *call)
{
    Rewrite *const rewrite = &call->rewrite;
    if (!rewrite->is_wanted)
        rewrite->raw = call->raw;
    rewrite->is_wanted = true;
    return &rewrite->raw;
}

uint64_t rewrite_place(Call *call, const void *bytes, size_t size)
{
    Buffer *const image = &call->rewrite.image;
    while (image->length % sizeof(uint64_t) != 0)
        buffer_append_byte(image, '\0');
    const uint64_t address = call->rewrite.scratch + image->length;
    buffer_append(image, bytes, size);
    return address;
}

void rewrite_argument(Call *call, Operand operand, uint64_t value)
{
    rewritten(call)->arguments[operand - 1] = value;
}

void rewrite_number(Call *call, long number)
{
    rewritten(call)->number = number;
}

void rewrite_descriptor(Call *call, int fd, char *path)
{
    call->rewrite.stale_descriptor = fd;
    replace_text(&call->rewrite.fresh_path, path);
}
