#include "run/other_tests.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "policy/reads.h"
#include "run/process_record.h"

static char *pending_key(const char *test, const char *path)
{
    return format_text("%s\n%s", test, path);
}

static void drop_pending(InputState *state, const char *test, const char *path)
{
    AUTO_FREE char *key = pending_key(test, path);
    record_destroy(&input_schema, map_remove(&state->pending, text_key(key)));
}

/* A test that looks at a path and then replaces it, or works in it, was only clearing its way. */
static void drop_pending_up_from(InputState *state, const char *test, const char *path)
{
    if (!test || map_count(&state->pending) == 0)
        return;
    AUTO_FREE char *above = copy_text(path);
    do
        drop_pending(state, test, above);
    while (path_climb(above));
}

/* A fixture runs in the first test that needs it, and would in any other. */
static const char *maker_of(Session *session, const Subject *subject, const TestName *test,
                            const char *path)
{
    const Actor actor = actor_of(subject, test->name);
    if (!test->name || (test->phase && !same_text(test->phase, "call")) ||
        policy_is_runners_file(session->settings->policy, path, &actor))
        return NULL;
    return test->name;
}

/* What the run has removed from the user's places is missing on every machine. */
static void note_removal(Session *session, const char *path)
{
    FileMakers *const makers = &session->inputs.makers;
    file_makers_remove(makers, path);
    if (policy_area_of(session->settings->policy, path) == AREA_PERSONAL &&
        !file_makers_find(makers, path).is_runs)
        file_makers_add(makers, path, 0, NULL);
}

void other_tests_note_changes(Session *session, const Subject *subject, const Call *call,
                              const Judgement *judgement)
{
    FileMakers *const makers = &session->inputs.makers;
    const TestName *const test = &judgement->test;
    for (size_t i = 0; session->settings->lists_inputs && i < call->effect_count; i++) {
        const Effect *const effect = &call->effects[i];
        const char *const path = effect->place.path;
        const bool empties = effect->truncates && effect->op == OP_WRITE;
        if (effect->kind != TARGET_FILE || !path || path[0] != '/' ||
            !(op_can_add_name(effect->op) || effect_removes_name(effect) || empties ||
              effect->appends))
            continue;
        drop_pending_up_from(&session->inputs, test->name, path);
        if (effect_removes_name(effect)) {
            if (effect->op != OP_RENAME_FROM)
                note_removal(session, path);
            continue;
        }
        const char *const maker = maker_of(session, subject, test, path);
        if (effect->op == OP_RENAME_TO) {
            /* Between two names of one file, a rename does nothing. */
            if (effect->place.presence == PLACE_OCCUPIED &&
                same_inode(&effect->place.info, &call->effects[0].place.info))
                continue;
            file_makers_move(makers, &call->effects[0], effect, maker);
            if (!effect->exchanges)
                note_removal(session, call->effects[0].place.path);
        } else if (effect->op == OP_CREATE || effect->op == OP_LINK_TO ||
                   (empties && place_is(&effect->place, S_IFREG))) {
            file_makers_add(makers, path, S_IFREG, maker);
        } else if (effect->op != OP_WRITE) {
            file_makers_add(makers, path, 0, maker);
        } else if (place_is(&effect->place, S_IFREG)) {
            file_makers_append(makers, path, maker);
        }
    }
}

/* A subtest, or a test of the file that `outer` names, never runs without it. */
static bool is_within(const char *inner, const char *outer)
{
    const char *const rest = after_prefix(inner, outer);
    return rest && (!*rest || *rest == '/' || after_prefix(rest, " > "));
}

void other_tests_note_read(Reader *reader, const Effect *read)
{
    Session *const session = reader->session;
    InputState *const state = &session->inputs;
    const char *const path = read->place.path;
    const char *const maker = file_makers_find(&state->makers, path).test;
    if (!maker || read->place.presence != PLACE_OCCUPIED)
        return;
    const TestName *const test = reader_test(reader);
    const bool opens_directory = read->access == ACCESS_READ && place_is(&read->place, S_IFDIR);
    const Access access = opens_directory ? ACCESS_PROBE : read->access;
    if (!test->name || same_optional(test->phase, "teardown") || is_within(test->name, maker) ||
        is_within(maker, test->name) || same_optional(test->scope, maker) ||
        policy_allows_read(session->settings->policy, path, ACCESS_READ, test->name))
        return;

    AUTO_FREE char *key = pending_key(test->name, path);
    const InputRecord *const pending = map_get(&state->pending, text_key(key));
    if (tally_find(&state->recorded, text_key(key)) != NOT_TALLIED ||
        (pending && (access == ACCESS_PROBE || access == pending->access)))
        return;
    const InputRecord record = {
        .access = access,
        .target = path,
        .is_found = true,
        .made_by = maker,
        .command = command_of(reader->subject),
        .test = *test,
        .source = *reader_source(reader),
    };
    drop_pending(state, test->name, path);
    if (access == ACCESS_READ) {
        tally_add(&state->recorded, text_key(key));
        journal_add_input(&session->journal, record);
        return;
    }
    map_put(&state->pending, text_key(key), record_clone(&input_schema, &record));
}

void other_tests_finish(Session *session)
{
    for (const MapEntry *entry = map_first(&session->inputs.pending); entry;
         entry = map_next(entry))
        journal_add_input(&session->journal, *(const InputRecord *)map_value(entry));
}

void other_tests_free(Session *session)
{
    record_map_free(&input_schema, &session->inputs.pending);
    file_makers_free(&session->inputs.makers);
}
