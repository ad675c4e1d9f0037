/* The source file at which a code host should show an escape. */
#pragma once

#include "model/records.h"

#include <stdint.h>

/*
 * Returns a path relative to the root, or NULL. `cwd` is that of the effect's command; it and
 * `root` may be NULL. *ret_line is 1 unless the effect's stack tells more.
 */
char *find_test_file(const EffectRecord *effect, const char *root, const char *cwd,
                     int64_t *ret_line);
