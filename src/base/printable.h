/* Other people's text, made safe and short enough to show. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* Returns NULL for NULL. */
char *printable_copy(const char *text);

/* Cuts printable text that is longer than `width` bytes between two characters, and adds "...". */
void shorten_printable(Buffer *text, size_t width);

/* In decimal, and faster than printf, since every record has several. */
void append_number(Buffer *out, int64_t number);
