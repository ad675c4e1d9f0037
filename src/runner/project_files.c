#include "runner/project_files.h"

#include "base/pathname.h"
#include "base/text.h"
#include "tracee/proc.h"

#include <unistd.h>

static const char third_party_directories[] =
    "node_modules bower_components .yarn .pnpm site-packages dist-packages __pypackages__ .eggs "
    "vendor vendored _vendor third_party third-party _deps .bundle .gem .m2 .gradle "
    ".venv venv .tox .nox .pixi .cargo .rustup .pyenv .nvm .rbenv";

bool is_third_party_path(const char *relative)
{
    AUTO_LIST StringList names = {0};
    list_add_split(&names, relative, "/");
    for (size_t i = 0; i + 1 < names.count; i++) {
        const bool is_standard_library = is_one_of(names.items[i], "lib lib64") &&
                                         i + 2 < names.count &&
                                         (after_prefix(names.items[i + 1], "python3") ||
                                          (same_text(names.items[i + 1], "ruby") &&
                                           matches_one_of(names.items[i + 2], "gems [0-9].*")));
        if (is_standard_library || is_one_of(names.items[i], third_party_directories))
            return true;
    }
    return false;
}

/* An environment for Python or conda may have any name. */
static bool is_in_environment(const char *root, const char *path)
{
    AUTO_FREE char *above = path_parent(path);
    for (; path_strictly_below(above, root); path_climb(above))
        if (path_exists_in(above, "pyvenv.cfg") || path_exists_in(above, "conda-meta"))
            return true;
    return false;
}

static char *own_path(const char *root, const char *absolute)
{
    AUTO_FREE char *real = path_canonical("/", absolute, true);
    const char *const relative = path_strictly_below(real, root);
    return relative && !is_third_party_path(relative) && !is_in_environment(root, real)
               ? copy_text(relative)
               : NULL;
}

const char *project_file(ProjectFiles *files, pid_t tid, const char *path)
{
    /* Code from a string has a name such as "<string>" or "-e", which is no file. */
    AUTO_FREE char *cwd = path[0] == '/' || path[0] == '<' ? NULL : proc_link(tid, "cwd");
    AUTO_FREE char *joined = cwd ? path_join(cwd, path) : NULL;
    if (path[0] != '/' && (!joined || access(joined, F_OK) < 0))
        return NULL;
    const char *const absolute = joined ? joined : path;
    if (!map_contains(&files->answers, text_key(absolute)))
        map_put(&files->answers, text_key(absolute), own_path(files->root, absolute));
    return map_get(&files->answers, text_key(absolute));
}

bool project_source(ProjectFiles *files, pid_t tid, const Frame *frame, Frame *ret_source)
{
    if (is_jvm_frame(frame))
        return jvm_source(&files->jvm_sources, files->root, is_third_party_path, tid, frame,
                          ret_source);
    const char *const file =
        frame->file && frame->line > 0 ? project_file(files, tid, frame->file) : NULL;
    if (file)
        *ret_source = (Frame){.function = copy_optional(frame->function),
                              .file = copy_text(file),
                              .line = frame->line};
    return file != NULL;
}

void project_files_free(ProjectFiles *files)
{
    map_free(&files->answers, free);
    jvm_sources_free(&files->jvm_sources);
}
