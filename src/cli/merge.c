#include "store/merge.h"
#include "analysis/escapes.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "run/destination.h"
#include "store/inventory.h"
#include "store/store.h"
#include "store/survey_file.h"
#include "survey/results.h"

#include <sys/mman.h>

/* These return a nameless file that holds the joined document, or -1 with an error. */
static int join_surveys(const StringList *paths, Error *error)
{
    AUTO_SURVEY Survey survey = {0};
    return merge_surveys(paths, &survey, error) < 0 ? -1 : survey_write_file(&survey, error);
}

static int write_merged(Run *shards, size_t count, const char *directory, Error *error)
{
    AUTO_CLOSE int fd = open_nameless_file(directory);
    if (fd < 0)
        fd = memfd_create("merged", MFD_CLOEXEC);
    AUTO_RUN Run merged;
    runs_merge(shards, count, &merged);
    if (merged.head.verdict >= VERDICT_ESCAPED)
        run_settle_verdict(&merged);
    return inventory_write_file(&merged, fd, error) < 0 ? -1 : take_descriptor(&fd);
}

static int join_runs(const StringList *paths, const char *directory, Error *error)
{
    AUTO_FREE Run *shards = allocate_zeroed(paths->count, sizeof(Run));
    int result = 0;
    for (size_t i = 0; result == 0 && i < paths->count; i++) {
        result = store_open_run(paths->items[i], false, &shards[i], error);
        if (result == 0 && !same_optional(shards[i].head.mode, shards[0].head.mode))
            result =
                FAIL(error, STAGE_USAGE,
                     "%s and %s are of different modes; merge runs of audit, of arm or of watch",
                     paths->items[0], paths->items[i]);
    }
    if (result == 0)
        result = write_merged(shards, paths->count, directory, error);
    for (size_t i = 0; i < paths->count; i++)
        run_close(&shards[i]);
    return result;
}

int command_merge(const Arguments *arguments, Error *error)
{
    const StringList *const paths = &arguments->operands;
    const Choice *const choice = choices_last(&arguments->flags, OPTION_OUTPUT);
    if (!choice || paths->count == 0)
        return FAIL(error, STAGE_USAGE,
                    "merge needs -o and the files to join, as in: unscathed merge -o all.json "
                    "shard-*.json");
    AUTO_CONTEXT Context context = {0};
    if (context_open(&context, &arguments->flags, error) < 0)
        return -1;
    AUTO_FREE char *output = context_path_of(&context, choice);
    AUTO_FREE char *path = NULL;
    if (resolve_output(output, &path, error) < 0)
        return -1;
    AUTO_FREE char *directory = path_parent(path);
    AUTO_CLOSE int first = open(paths->items[0], O_RDONLY | O_CLOEXEC);
    AUTO_CLOSE int joined = first >= 0 && holds_survey(first) ? join_surveys(paths, error)
                                                              : join_runs(paths, directory, error);
    if (joined < 0)
        return -1;
    const int result = publish_file(joined, path, 0666);
    return result < 0 ? FAIL_ERRNO(error, STAGE_RECORD, result, "cannot write %s", output) : 0;
}
