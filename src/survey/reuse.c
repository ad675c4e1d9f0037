#include "survey/reuse.h"

#include "base/file.h"
#include "base/text.h"
#include "config.h"
#include "store/store.h"
#include "store/survey_file.h"

enum {
    MOST_SURVEYS = 20 /* a survey of some of the mutants does not outdate the others' kills */
};

static bool add_results(Reuse *reuse, const char *path)
{
    struct stat info;
    AUTO_CLOSE int fd =
        stat(path, &info) == 0 && S_ISREG(info.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    AUTO_SURVEY Survey survey = {0};
    Error ignored;
    if (fd < 0 || !holds_survey(fd) || survey_read(fd, path, &survey, &ignored) < 0)
        return false;
    for (size_t i = 0; i < survey.mutants.count; i++) {
        const SurveyResult *const mutant = &survey.mutants.items[i];
        if (!mutant->basis || map_contains(&reuse->results, text_key(mutant->basis)))
            continue;
        /* Also one that is no kill, since the latest verdict holds. */
        map_put(&reuse->results, text_key(mutant->basis), record_clone(&mutant_schema, mutant));
    }
    return true;
}

void reuse_load(Reuse *reuse, const RunSettings *settings)
{
    AUTO_LIST StringList ids = {0};
    Error ignored;
    store_list_runs(settings->store, &ids, &ignored);
    size_t count = 0;
    for (size_t i = ids.count; i > 0 && count < MOST_SURVEYS; i--) {
        AUTO_FREE char *path = store_inventory_path(settings->store, ids.items[i - 1]);
        count += add_results(reuse, path);
    }
    if (settings->output)
        add_results(reuse, settings->output);
}

/* What the run itself made is not on the host. A runner's cache changes with any bare run. */
static Digest digest_of_files(const StringList *paths, const char *root)
{
    AUTO_BUFFER Buffer text = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *const name = paths->items[i] + strlen(root);
        if ((i > 0 && same_text(paths->items[i], paths->items[i - 1])) ||
            matches_one_of(name, "*/__pycache__/* */.pytest_cache/* */.git/*"))
            continue;
        AUTO_CLOSE int fd = open(paths->items[i], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        Digest digest = {0};
        off_t size = 0;
        const int result = fd < 0 ? -ENOENT : digest_of_file(fd, &digest, &size);
        if ((result == -EISDIR ? digest_of_tree(fd, &digest) : result) == 0)
            buffer_printf(&text, "%s %s\n", digest_text(&digest).text, name);
    }
    return digest_of_bytes(buffer_text(&text), text.length);
}

char *reuse_basis(Reuse *reuse, const Mutant *mutant, const StringList *tests)
{
    const Mutation *const mutation = mutant->mutation;
    const SourceFile *const first = mutation->edits[0].source;
    const Key control = NUMBER_KEY((uintptr_t)mutant->control);
    Digest *files = map_get(&reuse->files, control);
    if (!files) {
        AUTO_FREE char *root = copy_prefix(first->path, (size_t)(first->name - first->path) - 1);
        map_put(&reuse->files, control, files = NEW(Digest));
        *files = digest_of_files(&mutant->control->read_files, root);
    }
    AUTO_BUFFER Buffer text = {0};
    buffer_printf(&text, PACKAGE_VERSION " %s %s %jd\n", digest_text(files).text, reuse->options,
                  mutation->fewest_ticks);
    const StringList *const lists[] = {&mutation->build, &mutation->command, tests};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        append_shell_words(&text, lists[i]);
        buffer_append_byte(&text, '\n');
    }
    const char *const texts[] = {mutation->expect_red, mutation->completion_marker,
                                 mutation->progress_pattern};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_printf(&text, "%s\n", texts[i] ? texts[i] : "");
    for (size_t i = 0; i < mutation->edit_count; i++) {
        const Edit *const edit = &mutation->edits[i];
        const Digest source = digest_of_bytes(edit->source->text, edit->source->length);
        buffer_printf(&text, "%s %s %zu %zu %s\n", edit->source->name, digest_text(&source).text,
                      edit->start, edit->end, edit->replacement);
    }
    const Digest digest = digest_of_bytes(text.data, text.length);
    return copy_text(digest_text(&digest).text);
}

/* A dangerous mutant runs again, so that its escapes are judged by today's baseline. */
bool reuse_kill(const Reuse *reuse, SurveyResult *result)
{
    const SurveyResult *const old = map_get(&reuse->results, text_key(result->basis));
    if (!old || old->verdict != MUTANT_KILLED || old->escapes.count + old->gaps.count > 0)
        return false;
    result->verdict = MUTANT_KILLED;
    result->is_reused = true;
    result->run = copy_optional(old->run);
    result->exit = (Exit){old->exit.code, .signal = old->exit.signal};
    result->seconds = old->seconds;
    return true;
}

void reuse_free(Reuse *reuse)
{
    map_free(&reuse->files, free);
    record_map_free(&mutant_schema, &reuse->results);
}
