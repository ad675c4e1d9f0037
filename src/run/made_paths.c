#include "run/made_paths.h"

#include "base/pathname.h"
#include "base/text.h"

#include <ctype.h>
#include <sys/param.h>

typedef enum {
    PATH_FOREIGN,
    PATH_ABSENT, /* it was looked for */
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

static void set_state(MadePaths *made, const char *path, PathState state)
{
    size_t count = made->paths.count;
    const size_t index = tally_place(&made->paths, text_key(path));
    if (index == count)
        APPEND(made->states, count, 0);
    made->states[index] = (uint8_t)state;
}

/* A run that numbers its files comes to its own pid sooner or later. */
static bool continues_numbering(const MadePaths *made, const char *path, pid_t pid)
{
    AUTO_FREE char *number = format_text("%d", pid);
    const char *const at = strstr(path_base(path), number);
    AUTO_FREE char *previous =
        at ? format_text("%.*s%d%s", (int)(at - path), path, pid - 1, at + strlen(number)) : NULL;
    const PathState state = previous ? state_of(made, previous) : PATH_FOREIGN;
    return state == PATH_MADE_PLAIN || state == PATH_ABSENT;
}

static void drop_counted_pids(const MadePaths *made, const char *path, NameClues *clues)
{
    for (size_t i = 0; i < COUNT_OF(clues->pids); i++)
        if (continues_numbering(made, path, clues->pids[i]))
            clues->pids[i] = 0;
}

static const char *find_declared_glob(const MadePaths *made, const char *path)
{
    for (size_t i = 0; i < made->declared.count; i++)
        if (pattern_match(&made->declared.items[i].pattern, path).covers)
            return made->declared.items[i].name_glob;
    return NULL;
}

/* As in NAME.lock, or NAME in another directory. Returns NULL if it holds no such name. */
static char *mask_recent_name(const MadePaths *made, const char *name)
{
    for (size_t i = 0; i < MIN(made->generated_count, RECENT_NAMES); i++) {
        const GeneratedName *const recent = &made->recent[i];
        const char *const at = strstr(name, recent->name);
        const size_t length = strlen(recent->name);
        if (!at || (at > name && isalnum((unsigned char)at[-1])) ||
            isalnum((unsigned char)at[length]))
            continue;
        char *const masked = copy_text(name);
        memcpy(masked + (at - name), recent->masked, length);
        return masked;
    }
    return NULL;
}

char *made_paths_name_pattern(MadePaths *made, const char *path, NameMaking making)
{
    const char *const name = path_base(path);
    const char *const glob = find_declared_glob(made, path);
    if (glob)
        return declared_name_pattern(name, glob, making.run_argv);
    drop_counted_pids(made, path, &making.clues);
    AUTO_FREE char *known = mask_recent_name(made, name);
    making.known = known;
    AUTO_FREE char *masked = mask_generated_parts(name, &making);
    char *const pattern = pattern_of_masked(masked);
    if (pattern && making.is_exclusive && !known) {
        GeneratedName *const slot = &made->recent[made->generated_count++ % RECENT_NAMES];
        replace_text(&slot->name, copy_text(name));
        replace_text(&slot->masked, take_text(&masked));
    }
    return pattern;
}

char *made_paths_absent_pattern(MadePaths *made, const char *path, NameClues clues,
                                const StringList *run_argv)
{
    if (state_of(made, path) > PATH_ABSENT)
        return NULL; /* its making has told more */
    const char *const glob = find_declared_glob(made, path);
    if (glob)
        return declared_name_pattern(path_base(path), glob, run_argv);
    drop_counted_pids(made, path, &clues);
    AUTO_FREE char *masked = copy_text(path_base(path));
    mask_pids(masked, &clues);
    char *const pattern = pattern_of_masked(masked);
    if (!pattern)
        set_state(made, path, PATH_ABSENT);
    return pattern;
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
    for (size_t i = 0; i < RECENT_NAMES; i++) {
        free(made->recent[i].name);
        free(made->recent[i].masked);
    }
    free(made->declared.items);
    free(made->states);
    tally_free(&made->paths);
}
