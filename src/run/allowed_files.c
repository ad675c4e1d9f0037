#include "run/allowed_files.h"

#include "base/pathname.h"
#include "base/text.h"
#include "fs/reach.h"
#include "run/process_record.h"

typedef struct {
    char *test; /* the last to make an allowed change, or NULL */
    bool is_wanted;
    bool has_escape;
} ChangedFile;

static Verdict judge_name(const Session *session, Op op, char *path, const Actor *actor)
{
    Effect effect = {.op = op, .target = path, .place = PLACE_NOWHERE};
    effect.place.path = path;
    effect.place.presence = op == OP_MKDIR ? PLACE_VACANT : PLACE_OCCUPIED;
    return policy_judge(session->settings->policy, &effect, NULL, actor);
}

static void note_file(Session *session, const char *path, const Verdict *verdict, const char *test)
{
    Policy *const policy = session->settings->policy;
    const bool is_wanted =
        verdict->is_asked_for || (verdict->ruling == RULING_ALLOWED && !verdict->is_shared_temp &&
                                  policy_is_runners_report(policy, path));
    /* Without sections, a path that is protected now is never allowed. */
    const bool is_escape = verdict->ruling == RULING_PROTECTED && policy_has_sections(policy);
    if ((!is_wanted && !is_escape) || path_below(path, session->workspace))
        return;
    ChangedFile *const file =
        map_get_or_add(&session->allowed_files, text_key(path), sizeof(ChangedFile));
    file->is_wanted |= is_wanted;
    file->has_escape |= is_escape;
    if (is_wanted)
        replace_text(&file->test, copy_optional(test));
}

static void note_moved_tree(Session *session, const char *top, const Actor *actor)
{
    AUTO_LIST StringList below = {0};
    const int result = reach_list_tree(session->view, top, &below);
    for (size_t i = 0; i < below.count; i++) {
        AUTO_FREE char *path = path_join(top, below.items[i]);
        const Verdict verdict = judge_name(session, OP_WRITE, path, actor);
        note_file(session, path, &verdict, actor->test);
    }
    if (result == 0)
        return;
    AUTO_FREE char *note = format_text("--keep-allowed may miss files that were moved to %s: %s",
                                       top, strerror(-result));
    journal_add_note(&session->journal, note, NO_COMMAND);
}

static bool leaves_file(const Effect *effect)
{
    return effect->kind == TARGET_FILE && effect->place.path && effect->op != OP_READ &&
           effect->op != OP_LINK_FROM && !effect_removes_name(effect);
}

void allowed_files_note(Session *session, const Subject *subject, const Call *call,
                        const Judgement *judgement)
{
    const Actor actor = actor_of(subject, judgement->test.name);
    const bool is_pair = op_starts_pair(call->effects[0].op);
    for (size_t i = 0; i < call->effect_count; i++) {
        const Effect *const effect = &call->effects[i];
        if (!leaves_file(effect))
            continue;
        if (is_pair && effect_moves_tree(&call->effects[1 - i]))
            note_moved_tree(session, effect->place.path, &actor);
        else
            note_file(session, effect->place.path, &judgement->verdicts[i], actor.test);
    }
    for (size_t i = 0; i < judgement->hard_links.count; i++) {
        const ProtectedHardLink *const link = &judgement->hard_links.items[i];
        note_file(session, link->effect.place.path, &link->verdict, actor.test);
    }
}

static bool needs_protected_parent(const Session *session, const char *path, const char *test)
{
    AUTO_FREE char *parent = copy_text(path);
    while (path_climb(parent) && lstat(parent, &(struct stat){0}) < 0)
        if (judge_name(session, OP_MKDIR, parent, &(Actor){.test = test}).ruling != RULING_ALLOWED)
            return true;
    return false;
}

void allowed_files_list(Session *session, StringList *paths)
{
    for (const MapEntry *entry = map_first(&session->allowed_files); entry;
         entry = map_next(entry)) {
        const ChangedFile *const file = map_value(entry);
        const char *const path = map_key_text(entry);
        struct stat info;
        if (!file->is_wanted || !reach_stat(session->view, path, &info) || !S_ISREG(info.st_mode))
            continue;
        if (!file->has_escape && !needs_protected_parent(session, path, file->test)) {
            list_add(paths, path);
            continue;
        }
        AUTO_FREE char *note = format_text(
            "--keep-allowed leaves %s in the shadow: %s", path,
            file->has_escape ? "an escape changed it too" : "no rule allows making its directory");
        journal_add_note(&session->journal, note, NO_COMMAND);
    }
}

static void free_file(void *file)
{
    free(((ChangedFile *)file)->test);
    free(file);
}

void allowed_files_free(Session *session)
{
    map_free(&session->allowed_files, free_file);
}
