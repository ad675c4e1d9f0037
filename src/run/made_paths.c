#include "run/made_paths.h"

#include "base/pathname.h"
#include "base/text.h"

typedef enum {
    PATH_FOREIGN,
    PATH_REFUSED,
    PATH_MOVED_HERE, /* as a directory, it can bring old files to names that the run once made */
    PATH_MADE_PLAIN,
    PATH_MADE_GENERATED,
} PathState;

static PathState state_of(const MadePaths *made, const char *path)
{
    const size_t index = tally_find(&made->paths, text_key(path));
    return index == NOT_TALLIED ? PATH_FOREIGN : made->states[index];
}

int made_paths_declare(MadePaths *made, const RunSettings *settings, Error *error)
{
    for (size_t i = 0; i < settings->generated.count; i++) {
        const Anchored *const line = &settings->generated.items[i];
        const char *const slash = strrchr(line->text, '/');
        DeclaredName name = {.name_glob = slash ? slash + 1 : line->text};
        if (!strpbrk(name.name_glob, "*?["))
            return FAIL(error, STAGE_USAGE,
                        "generated takes a path with a wildcard in its last name, such as "
                        "'out/job-????.log', not '%s'",
                        line->text);
        if (pattern_parse(line->text, (Anchor){line->directory, settings->home}, &name.pattern,
                          error) < 0) {
            error_locate(error, STAGE_USAGE, "generated");
            return -1;
        }
        APPEND(made->declared.items, made->declared.count, name);
    }
    return 0;
}

/* A run that numbers its files comes to its own pid sooner or later. */
static bool continues_numbering(const MadePaths *made, const char *path, pid_t pid)
{
    AUTO_FREE char *number = format_text("%d", pid);
    const char *const at = strstr(path_base(path), number);
    AUTO_FREE char *previous =
        at ? format_text("%.*s%d%s", (int)(at - path), path, pid - 1, at + strlen(number)) : NULL;
    return previous && state_of(made, previous) == PATH_MADE_PLAIN;
}

char *made_paths_name_pattern(const MadePaths *made, const char *path, NameMaking making)
{
    for (size_t i = 0; i < made->declared.count; i++)
        if (pattern_match(&made->declared.items[i].pattern, path).covers)
            return declared_name_pattern(path_base(path), made->declared.items[i].name_glob,
                                         making.run_argv);
    for (size_t i = 0; i < COUNT_OF(making.clues.pids); i++)
        if (continues_numbering(made, path, making.clues.pids[i]))
            making.clues.pids[i] = 0;
    return generated_name_pattern(path_base(path), &making);
}

static void set_state(MadePaths *made, const char *path, PathState state)
{
    size_t count = made->paths.count;
    const size_t index = tally_place(&made->paths, text_key(path));
    if (index == count)
        APPEND(made->states, count, 0);
    made->states[index] = (uint8_t)state;
}

void made_paths_note(MadePaths *made, const EffectRecord *record, bool brings_old_file)
{
    if (record->outcome == OUTCOME_FAILED)
        return;
    if (record->outcome == OUTCOME_BLOCKED) {
        if (record_adds_name(record))
            set_state(made, record->target, PATH_REFUSED);
    } else if (brings_old_file || record->exchanges) {
        set_state(made, record->target, PATH_MOVED_HERE);
    } else if (record_adds_name(record)) {
        set_state(made, record->target,
                  record->name_pattern ? PATH_MADE_GENERATED : PATH_MADE_PLAIN);
    }
}

bool made_paths_has(const MadePaths *made, const char *path)
{
    AUTO_FREE char *above = copy_text(path);
    if (state_of(made, path) < PATH_MADE_PLAIN)
        return false;
    while (path_climb(above))
        if (state_of(made, above) == PATH_MOVED_HERE)
            return false;
    return true;
}

bool made_paths_was_refused(const MadePaths *made, const char *path)
{
    return state_of(made, path) == PATH_REFUSED;
}

void made_paths_free(MadePaths *made)
{
    for (size_t i = 0; i < made->declared.count; i++)
        pattern_free(&made->declared.items[i].pattern);
    free(made->declared.items);
    free(made->states);
    tally_free(&made->paths);
}
