/* Symbol names as their authors wrote them. */
#pragma once

#include "base/memory.h"

/* Drops parameters, Rust's hashes, and suffixes such as ".isra.0". */
char *demangle(const char *symbol) NEVER_NULL;
