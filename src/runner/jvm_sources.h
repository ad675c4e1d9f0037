/* Finds the source of a JVM's class, which knows only its package and its file's name. */
#pragma once

#include "base/map.h"
#include "model/origin.h"

#include <sys/types.h>

/* A zeroed one has not looked at the project yet. */
typedef struct {
    bool is_listed;
    Map paths_by_name;
    Map files_by_class_file;
} JvmSources;

bool is_jvm_frame(const Frame *frame);

/*
 * Returns whether the frame is the project's, and gives it as an effect's `source`. That stays
 * empty if the file or the line is in doubt. `is_foreign` is asked about paths from the root.
 */
bool jvm_source(JvmSources *sources, const char *root, bool (*is_foreign)(const char *path),
                pid_t tid, const Frame *frame, Frame *ret_source);

void jvm_sources_free(JvmSources *sources);
