#include "survey/merge.h"
#include "base/file.h"
#include "base/pathname.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "cli/shards.h"
#include "run/destination.h"
#include "store/survey_file.h"

/* Returns a nameless file that holds the joined document, or -1 with an error. */
static int join_surveys(const StringList *paths, Error *error)
{
    AUTO_JSON json_t *survey = merge_surveys(paths, error);
    if (!survey)
        return -1;
    const int fd = survey_spool(survey);
    return fd < 0 ? FAIL_ERRNO(error, STAGE_RECORD, fd, "cannot write the survey") : fd;
}

static int merge_into(const char *output, const StringList *paths, Error *error)
{
    AUTO_FREE char *path = NULL;
    if (resolve_output(output, &path, error) < 0)
        return -1;
    AUTO_FREE char *directory = path_parent(path);
    AUTO_CLOSE int first = open(paths->items[0], O_RDONLY | O_CLOEXEC);
    AUTO_CLOSE int joined = first >= 0 && holds_survey(first)
                                ? join_surveys(paths, error)
                                : merge_inventory_files(paths, directory, error);
    if (joined < 0)
        return -1;
    const int result = publish_file(joined, path, 0666);
    return result < 0 ? FAIL_ERRNO(error, STAGE_RECORD, result, "cannot write %s", output) : 0;
}

int command_merge(const Arguments *arguments, Error *error)
{
    const Choice *const output = choices_last(&arguments->flags, OPTION_OUTPUT);
    if (!output || arguments->operands.count == 0)
        return FAIL(error, STAGE_USAGE,
                    "merge needs -o and the files to join, as in: unscathed merge -o all.json "
                    "shard-*.json");
    AUTO_CONTEXT Context context = {0};
    if (context_open(&context, &arguments->flags, error) < 0)
        return -1;
    AUTO_FREE char *path = context_path_of(&context, output);
    return merge_into(path, &arguments->operands, error);
}
