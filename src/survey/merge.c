#include "survey/merge.h"

#include "base/file.h"
#include "base/pathname.h"
#include "store/field.h"
#include "survey/document.h"

typedef struct {
    json_t *survey;
    Map origins; /* from a mutant to the file that had it */
    Map sources; /* from a file's name to its entry */
} Merger;

static const char *moved(const char *path, const json_t *part, const json_t *survey, Buffer *out)
{
    const char *shortest = NULL;
    static const char *const directories[] = {"root", "home"};
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        const char *const theirs = field_text(part, directories[i]);
        const char *const ours = field_text(survey, directories[i]);
        const char *const rest = theirs && ours && theirs[0] == '/' && theirs[1] && path[0] == '/'
                                     ? path_below(path, theirs)
                                     : NULL;
        if (!rest || (shortest && rest <= shortest))
            continue;
        shortest = rest;
        buffer_truncate(out, 0);
        buffer_printf(out, "%s%s%s", ours, *rest ? "/" : "", rest);
    }
    return shortest ? buffer_text(out) : path;
}

/* Shards run on machines whose checkouts and homes lie elsewhere. The first one's are used. */
static void relocate(const json_t *outcome, const json_t *part, const json_t *survey)
{
    static const char *const paths[][2] = {
        {"escapes", "target"}, {"escapes", "other"}, {"changes", "path"}, {"commands", "cwd"}};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const json_t *const elements = json_object_get(outcome, paths[i][0]);
        for (size_t j = 0; j < json_array_size(elements); j++) {
            AUTO_FREE char *path = field_bytes(json_array_get(elements, j), paths[i][1]);
            AUTO_BUFFER Buffer text = {0};
            if (path)
                field_set_text(json_array_get(elements, j), paths[i][1],
                               moved(path, part, survey, &text));
        }
    }
}

static int add_mutants(Merger *merger, const json_t *part, const char *path, Error *error)
{
    const json_t *const mutants = json_object_get(part, "mutants");
    for (size_t i = 0; i < json_array_size(mutants); i++) {
        json_t *const mutant = json_array_get(mutants, i);
        const char *const name = field_text(mutant, "name");
        const char *const file = field_text(mutant, "file");
        AUTO_FREE char *key = format_text(
            "%lld\n%s\n%s", (long long)field_integer(mutant, "index", 0), file ? file : "", name);
        const char *const earlier = map_put(&merger->origins, text_key(key), (void *)path);
        if (earlier)
            return FAIL(error, STAGE_USAGE, "the mutant '%s' is in both %s and %s", name, earlier,
                        path);
        relocate(mutant, part, merger->survey);
        json_array_append(json_object_get(merger->survey, "mutants"), mutant);
    }
    return 0;
}

static int add_sources(Merger *merger, const json_t *part, const char *path, Error *error)
{
    const json_t *const sources = json_object_get(part, "sources");
    for (size_t i = 0; i < json_array_size(sources); i++) {
        json_t *const source = json_array_get(sources, i);
        const char *const file = field_text(source, "file");
        const json_t *const known = file ? map_get(&merger->sources, text_key(file)) : NULL;
        if (known && !json_equal(known, source))
            return FAIL(error, STAGE_USAGE,
                        "%s surveyed another version of %s than the files before it", path, file);
        if (!file || known)
            continue;
        json_array_append(json_object_get(merger->survey, "sources"), source);
        map_put(&merger->sources, text_key(file), source);
    }
    return 0;
}

static int add_part(Merger *merger, const char *path, bool is_first, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot read %s", path);
    AUTO_JSON json_t *part = survey_read(fd, path, error);
    if (!part)
        return -1;
    json_t *const survey = merger->survey;
    static const char *const inherited[] = {"root", "home", "started", "shard_count"};
    for (size_t i = 0; is_first && i < COUNT_OF(inherited); i++)
        field_copy(survey, part, inherited[i]);
    const long long ours = field_integer(survey, "shard_count", 1);
    const long long theirs = field_integer(part, "shard_count", 1);
    if (ours != theirs)
        return FAIL(error, STAGE_USAGE, "%s is one of %lld shards, and those before it of %lld",
                    path, theirs, ours);
    const json_int_t size = (json_int_t)json_array_size(json_object_get(part, "mutants"));
    json_object_set_new(survey, "planned",
                        json_integer(field_integer(survey, "planned", 0) +
                                     (int32_t)field_integer(part, "planned", size)));
    add_missing_elements(json_object_get(survey, "shards"), json_object_get(part, "shards"));
    relocate(json_object_get(part, "control"), part, survey);
    survey_add_control(survey, json_object_get(part, "control"));
    return add_mutants(merger, part, path, error) < 0 ? -1 : add_sources(merger, part, path, error);
}

static int compare_mutants(const void *left_item, const void *right_item)
{
    const int64_t left = field_integer(*(json_t *const *)left_item, "index", 0);
    const int64_t right = field_integer(*(json_t *const *)right_item, "index", 0);
    return (left > right) - (left < right);
}

static void sort_mutants(json_t *survey)
{
    const json_t *const mutants = json_object_get(survey, "mutants");
    const size_t count = json_array_size(mutants);
    AUTO_FREE json_t **items = allocate_zeroed(count + 1, sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        items[i] = json_array_get(mutants, i);
    qsort(items, count, sizeof(json_t *), compare_mutants);
    json_t *const sorted = allocated(json_array());
    for (size_t i = 0; i < count; i++)
        json_array_append(sorted, items[i]);
    json_object_set_new(survey, "mutants", sorted);
}

json_t *merge_surveys(const StringList *paths, Error *error)
{
    AUTO_JSON json_t *survey = survey_new();
    Merger merger = {.survey = survey};
    int result = 0;
    for (size_t i = 0; result == 0 && i < paths->count; i++)
        result = add_part(&merger, paths->items[i], i == 0, error);
    map_free(&merger.origins, NULL);
    map_free(&merger.sources, NULL);
    sort_mutants(survey);
    return result < 0 ? NULL : json_incref(survey);
}
