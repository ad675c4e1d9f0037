#include "cli/stored_run.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "store/log.h"
#include "store/store.h"
#include "store/survey_file.h"

int read_escapes(const char *path, Baseline *baseline, Gaps *ret_gaps, Error *error)
{
    *ret_gaps = (Gaps){0};
    struct stat info;
    AUTO_CLOSE int fd =
        stat(path, &info) == 0 && S_ISREG(info.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0 && holds_survey(fd)) {
        AUTO_SURVEY Survey survey = {0};
        const int result = survey_read(fd, path, &survey, error);
        if (result == 0)
            baseline_add_survey(baseline, &survey);
        ret_gaps->count = survey_totals(&survey).gaps;
        return result;
    }
    AUTO_RUN Run run = {0};
    if (store_open_run(path, true, &run, error) < 0)
        return -1;
    baseline_add_run(baseline, &run);
    FOR_EACH (GapRecord, gap, &run) {
        ret_gaps->count++;
        ret_gaps->is_cut_short |= gap->kind == GAP_CUT_SHORT;
    }
    return run_check(&run, error);
}

int find_named_run(const Context *context, const Choice *from, char **ret_id, Error *error)
{
    struct stat info;
    const bool is_file = stat(from->value, &info) == 0 && !S_ISDIR(info.st_mode);
    AUTO_RUN Run run = {0};
    AUTO_LIST StringList ids = {0};
    if ((is_file && store_open_run(from->value, false, &run, error) < 0) ||
        list_runs(context->store, &ids, error) < 0)
        return -1;
    const char *const id = is_file ? run.head.id : from->value;
    *ret_id = id && list_contains(&ids, id) ? copy_text(id) : NULL;
    if (!*ret_id && !is_file)
        return FAIL(error, STAGE_USAGE, "'%s' is neither a file nor a run in the store %s",
                    from->value, context->store);
    return 0;
}

void list_path_meanings(const Context *context, const char *typed, StringList *paths)
{
    const char *const in_home = after_prefix(typed, "~/");
    AUTO_LIST StringList names = {0};
    list_add_split(&names, in_home ? in_home : typed, "/");
    const char *const start = in_home           ? context->home
                              : typed[0] == '/' ? "/"
                                                : context->working_directory;
    for (size_t followed = 0; followed <= names.count; followed++) {
        AUTO_FREE char *path = copy_text(start);
        for (size_t i = 0; i < names.count; i++) {
            const bool leads_up = i + 1 < names.count && same_text(names.items[i + 1], "..");
            replace_text(&path, path_canonical(path, names.items[i], i < followed || leads_up));
        }
        if (!list_contains(paths, path))
            list_add(paths, path);
    }
}

const char *first_touched_meaning(const History *history, const StringList *meanings)
{
    for (size_t i = 0; i < meanings->count; i++)
        for (size_t j = 0; j < history->count; j++)
            if (path_below(history->timelines[j]->path, meanings->items[i]))
                return meanings->items[i];
    return NULL;
}

int read_version_option(const Context *context, const History *history, const char *path,
                        size_t *ret_version, Error *error)
{
    const Choice *const at = choices_last(&context->choices, OPTION_AT);
    *ret_version = 0;
    if (!at)
        return 0;
    if (at->value[strspn(at->value, "0123456789")] != '\0')
        return choice_refuse(at, "the number of a version, as 'unscathed replay' shows it", error);
    const size_t version = strtoul(at->value, NULL, 10);
    const Timeline *const timeline = history_find(history, path);
    if (!timeline && version > 0)
        return FAIL(error, STAGE_USAGE, "%s has no versions of its own; name a file below it",
                    path);
    if (timeline && version >= timeline->count)
        return FAIL(error, STAGE_USAGE, "%s has the versions 0 to %zu, and no version %s", path,
                    timeline->count - 1, at->value);
    if (timeline && timeline->versions[version].is_unknown)
        return FAIL(error, STAGE_USAGE,
                    "version %zu of %s is not known: the run's history ends before it", version,
                    path);
    *ret_version = version;
    return 0;
}
