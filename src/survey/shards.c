#include "survey/shards.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "store/json_read.h"
#include "store/survey_file.h"
#include "survey/results.h"

#include <sys/param.h>

static void move_path(const char **path, const Survey *from, const Survey *to)
{
    const char *const directories[][2] = {{from->root, to->root}, {from->home, to->home}};
    const char *shortest = NULL;
    char *moved = NULL;
    for (size_t i = 0; *path && **path == '/' && i < COUNT_OF(directories); i++) {
        const char *const theirs = directories[i][0];
        const char *const ours = directories[i][1];
        const char *const rest =
            theirs && ours && theirs[0] == '/' && theirs[1] ? path_below(*path, theirs) : NULL;
        if (!rest || (shortest && rest <= shortest))
            continue;
        shortest = rest;
        replace_text(&moved, format_text("%s%s%s", ours, *rest ? "/" : "", rest));
    }
    if (moved)
        replace_text((char **)path, moved);
}

/* Shards run on machines whose checkouts and homes lie elsewhere. The first one's are used. */
static void relocate(const SurveyResult *result, const Survey *from, const Survey *to)
{
    for (size_t i = 0; i < result->escapes.count; i++) {
        move_path(&result->escapes.items[i].target, from, to);
        move_path(&result->escapes.items[i].other, from, to);
    }
    for (size_t i = 0; i < result->changes.count; i++)
        move_path(&result->changes.items[i].path, from, to);
    for (size_t i = 0; i < result->commands.count; i++)
        move_path(&result->commands.items[i].cwd, from, to);
}

/* `origins` maps a mutant to the file that had it. */
static int add_mutants(Survey *survey, const Survey *part, const char *path, Map *origins,
                       Error *error)
{
    for (size_t i = 0; i < part->mutants.count; i++) {
        const SurveyResult *const mutant = &part->mutants.items[i];
        AUTO_FREE char *key = format_text("%jd\n%s\n%s", mutant->index,
                                          mutant->file ? mutant->file : "", mutant->name);
        const char *const earlier = map_put(origins, text_key(key), (void *)path);
        if (earlier)
            return FAIL(error, STAGE_USAGE, "the mutant '%s' is in both %s and %s", mutant->name,
                        earlier, path);
        relocate(mutant, part, survey);
        APPEND_COPY(survey->mutants, mutant_schema, mutant);
    }
    return 0;
}

static int add_sources(Survey *survey, const Survey *part, const char *path, Error *error)
{
    for (size_t i = 0; i < part->sources.count; i++) {
        const SourceRecord *const source = &part->sources.items[i];
        size_t at = 0;
        while (at < survey->sources.count &&
               !same_optional(survey->sources.items[at].file, source->file))
            at++;
        if (at < survey->sources.count &&
            !same_optional(survey->sources.items[at].source, source->source))
            return FAIL(error, STAGE_USAGE,
                        "%s surveyed another version of %s than the files before it", path,
                        source->file);
        if (source->file && at == survey->sources.count)
            APPEND_COPY(survey->sources, source_schema, source);
    }
    return 0;
}

static void add_shard_numbers(Survey *survey, const Survey *part)
{
    for (size_t i = 0; i < part->shards.count; i++) {
        size_t at = 0;
        while (at < survey->shards.count && survey->shards.items[at] != part->shards.items[i])
            at++;
        if (at == survey->shards.count)
            APPEND(survey->shards.items, survey->shards.count, part->shards.items[i]);
    }
}

static int add_part(Survey *survey, const char *path, bool is_first, Map *origins, Error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_USAGE, errno, "cannot read %s", path);
    AUTO_SURVEY Survey part = {0};
    if (survey_read(fd, path, &part, error) < 0)
        return -1;
    if (is_first) {
        survey->root = copy_optional(part.root);
        survey->home = copy_optional(part.home);
        survey->started = copy_optional(part.started);
        survey->shard_count = part.shard_count;
    }
    if (survey->shard_count != part.shard_count)
        return FAIL(error, STAGE_USAGE, "%s is one of %jd shards, and those before it of %jd", path,
                    part.shard_count, survey->shard_count);
    survey->identity = MIN(survey->identity, part.identity);
    survey->planned += MAX((int32_t)part.planned, (int64_t)part.mutants.count);
    join_unknown_members(&survey->unknown, part.unknown);
    add_shard_numbers(survey, &part);
    relocate(&part.control, &part, survey);
    survey_add_control(survey, &part.control);
    return add_mutants(survey, &part, path, origins, error) < 0
               ? -1
               : add_sources(survey, &part, path, error);
}

static int compare_mutants(const void *left_item, const void *right_item)
{
    const int64_t left = ((const SurveyResult *)left_item)->index;
    const int64_t right = ((const SurveyResult *)right_item)->index;
    return (left > right) - (left < right);
}

int merge_surveys(const StringList *paths, Survey *ret_survey, Error *error)
{
    Map origins = {0};
    int result = 0;
    survey_init(ret_survey);
    for (size_t i = 0; result == 0 && i < paths->count; i++)
        result = add_part(ret_survey, paths->items[i], i == 0, &origins, error);
    map_free(&origins, NULL);
    if (ret_survey->mutants.count > 1)
        qsort(ret_survey->mutants.items, ret_survey->mutants.count, sizeof(SurveyResult),
              compare_mutants);
    return result;
}
