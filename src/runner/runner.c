#include "runner/runner.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/resolve.h"

#define ADDRESS_OF_RUNNER(name) &name##_runner,
const Runner *const runners[] = {RUNNERS(ADDRESS_OF_RUNNER)};
const size_t runner_count = COUNT_OF(runners);

static const char separator[] = " > ";

const Runner *runner_named(const char *name)
{
    for (size_t i = 0; name && i < runner_count; i++)
        if (same_optional(runners[i]->name, name))
            return runners[i];
    return NULL;
}

const Preset *runner_preset_at(size_t index)
{
    for (size_t i = 0; i < runner_count; i++)
        if (runners[i]->preset && index-- == 0)
            return runners[i]->preset;
    return NULL;
}

size_t invocation_find(const Invocation *invocation, const char *names, size_t limit)
{
    for (size_t i = 0; i < invocation->argv->count && i < limit; i++)
        if (is_one_of(path_base(invocation->argv->items[i]), names))
            return i;
    return NOT_AMONG_ARGUMENTS;
}

char *invocation_path(const Invocation *invocation, const char *path)
{
    if (path[0] != '/' && !invocation->cwd)
        return copy_text(path);
    AUTO_FREE char *absolute = path_canonical(invocation->cwd ? invocation->cwd : "/", path, false);
    const char *const relative = path_strictly_below(absolute, invocation->root);
    return relative ? copy_text(relative) : take_text(&absolute);
}

char *read_runners_file(const View *view, const char *path)
{
    enum {
        LARGEST_FILE = 64 << 20
    };
    struct stat info;
    AUTO_CLOSE int file = resolve_and_open(view, path);
    AUTO_BUFFER Buffer text = {0};
    if (file < 0 || fstat(file, &info) < 0 || !S_ISREG(info.st_mode) ||
        read_file_at(AT_FDCWD, descriptor_path(file).text, LARGEST_FILE, &text) < 0)
        return NULL;
    return buffer_take(&text);
}

bool name_in_program(const StoppedThread *stopped, char *name, NamedBy named_by, TestName *ret_test)
{
    *ret_test = (TestName){.named_by = named_by, .scope = copy_text(stopped->program->path)};
    ret_test->name = name;
    return true;
}

char *path_seen_from(const char *directory, const char *path)
{
    const char *const rest = directory ? path_below(path, directory) : NULL;
    if (!rest)
        return copy_text(path);
    return *rest == '-' ? format_text("./%s", rest) : copy_text(*rest ? rest : ".");
}

char *outermost_name(const char *name)
{
    const char *const end = strstr(name, separator);
    return end ? copy_prefix(name, (size_t)(end - name)) : copy_text(name);
}

const char *inner_name(const char *name)
{
    const char *const end = strstr(name, separator);
    return end ? end + strlen(separator) : NULL;
}

void rerun_add_path(Rerun *rerun, const char *path)
{
    AUTO_FREE char *whole =
        path[0] != '/' && rerun->root ? path_join(rerun->root, path) : copy_text(path);
    list_add_owned(&rerun->words, path_seen_from(rerun->directory, whole));
}

void append_literal_pattern(Buffer *pattern, const char *text, const char *for_separator)
{
    for (; *text; text++) {
        if (for_separator && after_prefix(text, separator)) {
            buffer_append_text(pattern, for_separator);
            text += strlen(separator) - 1;
        } else {
            buffer_printf(pattern, "%s%c", strchr("\\^$.|?*+()[]{}", *text) ? "\\" : "", *text);
        }
    }
}

void rerun_add_pattern(Rerun *rerun, const char *option, const char *name,
                       const char *for_separator)
{
    Buffer pattern = {0};
    buffer_append_byte(&pattern, '^');
    append_literal_pattern(&pattern, name, for_separator);
    buffer_append_byte(&pattern, '$');
    list_add(&rerun->words, option);
    list_add_owned(&rerun->words, buffer_take(&pattern));
}

bool rerun_select_in_file(Rerun *rerun, const char *option, const char *for_separator)
{
    const char *const name = inner_name(rerun->test->name);
    if (!name)
        return false;
    list_add_owned(&rerun->words, outermost_name(rerun->test->name));
    rerun_add_pattern(rerun, option, name, for_separator);
    return true;
}
