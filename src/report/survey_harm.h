/* The escapes of a survey's mutant or control, put into words. */
#pragma once

#include "analysis/finding.h"

/* Appends printable text such as "~/.app/config.toml would have been overwritten". */
void append_harm(Buffer *out, const RunDirectories *directories, const Finding *finding);

/* Appends printable text such as "guard off (app.py:5)". */
void append_mutant_name(Buffer *out, const json_t *mutant);
