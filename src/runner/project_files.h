/* Which source files are the project's own. */
#pragma once

#include "base/map.h"
#include "model/origin.h"
#include "runner/jvm_sources.h"

#include <sys/types.h>

/* Set `root`, and zero the rest. */
typedef struct {
    const char *root;
    Map answers;
    JvmSources jvm_sources;
} ProjectFiles;

/* Whether a path that starts at the root leads through a directory for other people's code. */
bool is_third_party_path(const char *relative);

/*
 * Returns the path from the root, or NULL for what is not the project's. A relative `path` starts
 * in the thread's working directory.
 */
const char *project_file(ProjectFiles *files, pid_t tid, const char *path);

/* If the frame has a line in one of the project's files, gives it as an effect's `source`. */
bool project_source(ProjectFiles *files, pid_t tid, const Frame *frame, Frame *ret_source);

void project_files_free(ProjectFiles *files);
