/* Tells by its name whether a variable, an option or a header holds a secret. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* It goes by whole words: API_KEY, --auth-token and clientSecret do, KEYBOARD does not. */
bool is_secret_name(const char *name, size_t length);
