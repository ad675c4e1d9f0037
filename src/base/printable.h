/* Other people's text, made safe and short enough to show. */
#pragma once

#include "base/buffer.h"

/* Returns NULL for NULL. */
char *printable_copy(const char *text);

/* Cuts printable text that is longer than `width` bytes between two characters, and adds "...". */
void shorten_printable(Buffer *text, size_t width);
