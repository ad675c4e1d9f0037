#include "policy/user_places.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/resolve.h"
#include "policy/presets.h"

/* What the dynamic loader tries below each directory of its search path. */
#define LOADER_DIRECTORIES \
    "glibc-hwcaps x86-64-v[0-9] tls haswell xeon_phi avx512_1 x86_64 aarch64 atomics"

static const struct {
    const char *variable;
    const char *usual;
} xdg_directories[] = {
    {"XDG_CONFIG_HOME", ".config"},    {"XDG_CACHE_HOME", ".cache"},
    {"XDG_DATA_HOME", ".local/share"}, {"XDG_STATE_HOME", ".local/state"},
    {"XDG_RUNTIME_DIR", ""},
};

static void add_with_ancestors(Map *directories, const char *path)
{
    AUTO_FREE char *above = copy_text(path);
    do
        map_put(directories, text_key(above), NULL);
    while (path_climb(above));
}

static bool is_common(const UserPlaces *places, const char *path)
{
    return map_contains(&places->common, text_key(path));
}

void user_places_exempt(UserPlaces *places, const char *path)
{
    if (is_common(places, path) || map_contains(&places->toolchains, text_key(path)))
        return;
    places->changes++;
    map_put(&places->toolchains, text_key(path), NULL);
    add_with_ancestors(&places->ways, path);
}

/* Each directory is there by the name that it was given, and by the one that this leads to. */
static StringList directories_in(const char *list)
{
    AUTO_LIST StringList values = {0};
    list_add_split(&values, list ? list : "", ":");
    StringList directories = {0};
    for (size_t i = 0; i < values.count; i++) {
        if (values.items[i][0] != '/')
            continue;
        list_add_owned(&directories, path_canonical("/", values.items[i], false));
        list_add_owned(&directories, path_canonical("/", values.items[i], true));
    }
    return directories;
}

void user_places_add_search_paths(UserPlaces *places, const StringList *environment)
{
    for (size_t i = 0; i < environment->count; i++) {
        const char *const entry = environment->items[i];
        AUTO_FREE char *name = copy_prefix(entry, strcspn(entry, "="));
        const bool is_path = same_text(name, "PATH");
        if (!(is_path || list_contains(&places->library_variables, name)) ||
            map_put(&places->seen_variables, text_key(entry), places))
            continue;
        AUTO_LIST StringList directories = directories_in(environment_get(environment, name));
        for (size_t j = 0; j < directories.count; j++) {
            if (is_path) {
                places->changes++;
                map_put(&places->search_path, text_key(directories.items[j]), NULL);
                add_with_ancestors(&places->ways, directories.items[j]);
            } else {
                user_places_exempt(places, directories.items[j]);
            }
        }
    }
}

static void add_words(StringList *list, const char *words)
{
    list_add_split(list, words ? words : "", " ");
}

static void add_libraries(UserPlaces *places, const char *directory, const char *list)
{
    AUTO_LIST StringList patterns = {0};
    list_add_split(&patterns, list, " ");
    if (!is_common(places, directory))
        list_add(&places->tool_homes, directory);
    for (size_t i = 0; i < patterns.count; i++) {
        Pattern pattern;
        Error error;
        if (pattern_parse(patterns.items[i], (Anchor){directory, directory}, &pattern, &error) < 0)
            fatal(error.message);
        add_with_ancestors(&places->ways, pattern.prefixes.items[0]);
        APPEND(places->libraries, places->library_count, pattern);
    }
}

static void add_preset(UserPlaces *places, const Preset *preset, const PolicyInputs *inputs)
{
    for (size_t i = 0; i < COUNT_OF(preset->libraries); i++) {
        AUTO_FREE char *directory = preset_cache_directory(&preset->libraries[i], inputs);
        if (directory)
            add_libraries(places, directory, preset->libraries[i].patterns);
    }
    add_words(&places->library_variables, preset->library_paths);
    add_words(&places->found_above, preset->found_above);
    add_words(&places->runners_temp, preset->in_temp);
}

static void add_personal(UserPlaces *places, const char *directory)
{
    if (!same_text(directory, "/") && !list_contains(&places->personal, directory))
        list_add(&places->personal, directory);
    add_with_ancestors(&places->common, directory);
}

void user_places_init(UserPlaces *places, const PolicyInputs *inputs, const StringList *temp)
{
    *places = (UserPlaces){.root = copy_text(inputs->root)};
    add_with_ancestors(&places->common, inputs->root);
    add_personal(places, inputs->home);
    for (size_t i = 0; i < COUNT_OF(xdg_directories); i++) {
        AUTO_LIST StringList named =
            directories_in(environment_get(inputs->environment, xdg_directories[i].variable));
        list_add_owned(&named, path_canonical(inputs->home, xdg_directories[i].usual, false));
        list_add_owned(&named, path_canonical(inputs->home, xdg_directories[i].usual, true));
        for (size_t j = 0; j < named.count; j++)
            add_personal(places, named.items[j]);
    }
    list_add_all(&places->temp, temp);
    for (size_t i = 0; i < temp->count; i++)
        add_with_ancestors(&places->common, temp->items[i]);

    user_places_exempt(places, inputs->working_directory);
    add_words(&places->library_variables, "LD_LIBRARY_PATH PERL5LIB");
    for (size_t i = 0; inputs->preset_at(i); i++)
        add_preset(places, inputs->preset_at(i), inputs);
    user_places_add_search_paths(places, inputs->environment);
}

/* `slash` is the one before a name in the path. */
static bool is_found_above(const UserPlaces *places, const char *path, const char *slash)
{
    const Key parent = {path, (size_t)(slash - path)};
    AUTO_FREE char *name = copy_prefix(slash + 1, strcspn(slash + 1, "/"));
    return list_contains(&places->found_above, name) &&
           (map_contains(&places->common, parent) || map_contains(&places->ways, parent));
}

bool user_places_has_toolchain(const UserPlaces *places, const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        if (map_contains(&places->toolchains, (Key){path, (size_t)(end - path)}))
            return true;
    }
    return false;
}

static bool is_in_project(const UserPlaces *places, const char *path)
{
    return !same_text(places->root, "/") && path_below(path, places->root);
}

bool user_places_expect(const UserPlaces *places, const char *path)
{
    for (size_t i = 0; i < places->library_count; i++)
        if (pattern_match(&places->libraries[i], path).covers)
            return true;
    return is_in_project(places, path);
}

static bool is_library(const UserPlaces *places, const char *path)
{
    if (user_places_has_toolchain(places, path) || user_places_expect(places, path))
        return true;
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        if (is_found_above(places, path, slash))
            return true;
    return matches_one_of(path_base(path), "lib*.so lib*.so.[0-9]* *.jar") ||
           (matches_one_of(path_base(path), LOADER_DIRECTORIES) && !path_exists_in(path, ""));
}

Area user_places_find(const UserPlaces *places, const char *path)
{
    if (is_in_project(places, path))
        return AREA_OTHER;
    const bool is_personal = path_is_below_any(path, &places->personal);
    if (!is_personal && !path_is_below_any(path, &places->temp))
        return AREA_OTHER;
    if (is_common(places, path))
        return AREA_COMMON;
    if (is_library(places, path))
        return AREA_OTHER;
    const Key parent = {path, (size_t)(strrchr(path, '/') - path)};
    if (map_contains(&places->search_path, text_key(path)))
        return AREA_ON_PATH;
    if (map_contains(&places->ways, text_key(path)))
        return AREA_COMMON;
    if (map_contains(&places->search_path, parent) && !map_contains(&places->common, parent))
        return AREA_ON_PATH;
    if (path_is_below_any(path, &places->tool_homes))
        return AREA_TOOL_HOME;
    return is_personal ? AREA_PERSONAL : AREA_SHARED_TEMP;
}

bool user_places_lie_below(const UserPlaces *places, const char *directory)
{
    for (size_t i = 0; i < places->personal.count; i++)
        if (path_below(places->personal.items[i], directory))
            return true;
    return false;
}

static bool holds_any(const View *view, const char *directory, const char *list)
{
    AUTO_LIST StringList names = {0};
    list_add_split(&names, list, " ");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        AUTO_CLOSE int file = resolve_and_open(view, path);
        if (file >= 0)
            return true;
    }
    return false;
}

void user_places_add_environment_of(UserPlaces *places, const View *view, const char *path)
{
    AUTO_FREE char *above = copy_text(path);
    for (; !is_common(places, above); path_climb(above))
        if (holds_any(view, above, "pyvenv.cfg conda-meta"))
            user_places_exempt(places, above);
}

bool is_program_directory(const char *path)
{
    return is_one_of(path_base(path), "bin sbin shims libexec");
}

static void exempt_entries(UserPlaces *places, const char *directory, const char *list)
{
    AUTO_LIST StringList names = {0};
    add_words(&names, list);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        user_places_exempt(places, path);
    }
}

/* A bin directory alone shows nothing: ~/.docker has one, and so do many people's dotfiles. */
static bool is_installation(const View *view, const char *prefix)
{
    return holds_any(view, prefix, "shims libexec") ||
           (holds_any(view, prefix, "lib lib64 pkg tools") && !holds_any(view, prefix, ".git"));
}

void user_places_add_program(UserPlaces *places, const View *view, const char *path)
{
    if (user_places_find(places, path) == AREA_OTHER)
        return;
    user_places_exempt(places, path);
    AUTO_FREE char *prefix = path_parent(path);
    const bool has_prefix = is_program_directory(prefix) && path_climb(prefix);
    exempt_entries(places, prefix, "lib lib64 libexec include share");
    if (has_prefix && !list_contains(&places->tool_homes, prefix) && is_installation(view, prefix))
        user_places_exempt(places, prefix);
}

void user_places_free(UserPlaces *places)
{
    free(places->root);
    list_free(&places->personal);
    list_free(&places->temp);
    list_free(&places->tool_homes);
    list_free(&places->found_above);
    list_free(&places->runners_temp);
    list_free(&places->library_variables);
    map_free(&places->seen_variables, NULL);
    map_free(&places->search_path, NULL);
    map_free(&places->common, NULL);
    map_free(&places->toolchains, NULL);
    map_free(&places->ways, NULL);
    for (size_t i = 0; i < places->library_count; i++)
        pattern_free(&places->libraries[i]);
    free(places->libraries);
}
