/* The code behind an effect that the user wrote. */
#pragma once

#include "analysis/run_directories.h"
#include "base/list.h"
#include "model/origin.h"

/* Adds a printable line for each of the first few native frames, or else one for the source. */
void describe_own_frames(const EffectRecord *effect, const RunDirectories *directories,
                         StringList *lines);

/* Printable "FILE:LINE", or NULL for a source that is not known. */
char *describe_source(const Frame *source);
