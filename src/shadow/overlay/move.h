/* A rename done by hand, for where overlayfs says EXDEV and a real disk would not. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *from;
    const char *to;
    bool exchanges;
} Move;

/* `move` is a Move that the kernel would accept. Returns a negative errno, -EBUSY at a mount. */
int move_by_hand(const void *move);
