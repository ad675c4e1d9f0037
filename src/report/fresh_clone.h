/* What `init` says of a checkout that has more than a fresh clone. */
#pragma once

#include "base/buffer.h"
#include "model/run.h"

/* Appends a line on the untracked files that earlier tests may have left, if there are any. */
void append_fresh_clone_warning(Buffer *out, Run *run);
