#include "run/changed_paths.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "fs/reach.h"
#include "run/process_record.h"

#include <sys/param.h>

enum {
    LARGEST_APPENDED_VERSION = 64 * 1024
};

typedef enum {
    IMPORTANCE_NOTHING, /* temp space and the runners' caches */
    IMPORTANCE_SAVING,
    IMPORTANCE_PROTECTING,
} Importance;

typedef struct {
    Session *session;
    const Subject *subject;
    const Call *call;
    RunHistory *history;
    SavedCall *saved;
    const char *test;
} ChangedPaths;

static Importance importance_of_verdict(Verdict verdict)
{
    if (verdict.ruling == RULING_PROTECTED)
        return IMPORTANCE_PROTECTING;
    return verdict.is_asked_for ? IMPORTANCE_SAVING : IMPORTANCE_NOTHING;
}

static Importance importance_of_path(const ChangedPaths *changes, const char *path)
{
    AUTO_FREE char *copy = copy_text(path);
    const Effect effect = {
        .op = OP_CHMOD, .target = copy, .place = {.path = copy, .directory = -1}};
    const Actor actor = actor_of(changes->subject, changes->test);
    return importance_of_verdict(
        policy_judge(changes->session->settings->policy, &effect, NULL, &actor));
}

static void note_failure(const ChangedPaths *changes, const char *path, int result)
{
    if (result < 0 && !changes->saved->unsaved) {
        changes->saved->unsaved = copy_text(path);
        changes->saved->failure = result;
    }
}

/* Without this, a log that is opened for every line would fill the store with its beginnings. */
static bool only_appends(const ChangedPaths *changes, const PathStep *step)
{
    const Effect *const effect = &changes->call->effects[0];
    return step->op == OP_WRITE && (changes->call->flags & O_APPEND) && !effect->truncates &&
           effect->place.info.st_size > LARGEST_APPENDED_VERSION &&
           recorder_knows(&changes->history->recorder, step->path);
}

/* `place` is NULL for a path that the call does not name. */
static void save_path(const ChangedPaths *changes, PathStep step, Importance importance,
                      const Place *place)
{
    RunHistory *const history = changes->history;
    if (importance < (history->is_real ? IMPORTANCE_SAVING : IMPORTANCE_PROTECTING) ||
        (history->is_real && changes->saved->unsaved))
        return;
    step.is_protected = importance == IMPORTANCE_PROTECTING;
    step.is_fleeting = path_below(step.path, changes->session->workspace) != NULL;
    if (!only_appends(changes, &step))
        step.saving = history->is_real ? SAVE_OR_FAIL : SAVE_IF_POSSIBLE;
    AUTO_CLOSE int file = place && place->directory >= 0 && place->name
                              ? reach_entry(place->directory, place->name)
                              : reach_path(history->recorder.view, step.path);
    note_failure(changes, step.path,
                 recorder_add_step(&history->recorder, &changes->saved->call, &step, file));
}

static bool find_names(const ChangedPaths *changes, const char *path, const struct stat *info)
{
    RunHistory *const history = changes->history;
    return aliases_search(&history->aliases, history->recorder.view, path, info) == 0;
}

static void note_missing_names(const ChangedPaths *changes, const char *path)
{
    AUTO_FREE char *note = format_text(
        "%s has hard links that were not found nearby; changes to it are not listed under those",
        path);
    journal_add_note(&changes->session->journal, note, NO_COMMAND);
}

/* A descriptor outlives its name, and still leads to the file that the other names have. */
static bool has_lost_its_name(const ChangedPaths *changes, const Place *place)
{
    struct stat named;
    return changes->history->is_real && place->name && !*place->name &&
           !(reach_stat(changes->history->recorder.view, place->path, &named) &&
             same_inode(&named, &place->info));
}

/* A new link's source counts as changed, because writes through the new name can go unseen. */
static void save_other_names(const ChangedPaths *changes, const Effect *effect,
                             Importance importance)
{
    RunHistory *const history = changes->history;
    const Place *const place = &effect->place;
    if (place->presence != PLACE_OCCUPIED || place_is(place, S_IFDIR))
        return;
    if (effect->op == OP_LINK_FROM && importance != IMPORTANCE_NOTHING)
        aliases_note(&history->aliases, place->path, &place->info);
    if (!op_changes_file_itself(effect->op) && effect->op != OP_LINK_FROM)
        return;
    struct stat info = place->info;
    /* The search takes the path that it starts from for one of the names. */
    if (importance != IMPORTANCE_NOTHING && has_lost_its_name(changes, place))
        info.st_nlink++;
    if (info.st_nlink < 2)
        return;
    if (importance != IMPORTANCE_NOTHING && !find_names(changes, place->path, &info))
        note_missing_names(changes, place->path);
    AUTO_LIST StringList names = {0};
    aliases_list(&history->aliases, history->recorder.view, place->path, &place->info, &names);
    for (size_t i = 0; i < names.count; i++)
        save_path(changes,
                  (PathStep){.path = names.items[i], .op = effect->op, .other = place->path},
                  importance_of_path(changes, names.items[i]), NULL);
}

/* What is below a directory that moves, by its path relative to either name. */
static void list_moved(const ChangedPaths *changes, StringList *below)
{
    for (size_t i = 0; i < changes->call->effect_count; i++) {
        const Effect *const effect = &changes->call->effects[i];
        if (effect_moves_tree(effect))
            note_failure(
                changes, effect->place.path,
                reach_list_tree(changes->history->recorder.view, effect->place.path, below));
    }
    list_sort(below);
}

static void save_moved(const ChangedPaths *changes, const PathStep *top, const StringList *below)
{
    for (size_t i = 0; i < below->count; i++) {
        if (i > 0 && strcmp(below->items[i], below->items[i - 1]) == 0)
            continue;
        AUTO_FREE char *path = path_join(top->path, below->items[i]);
        AUTO_FREE char *other = path_join(top->other, below->items[i]);
        save_path(changes, (PathStep){.path = path, .op = top->op, .other = other},
                  importance_of_path(changes, path), NULL);
    }
}

/* One direction of a rename. An exchange has two. */
typedef struct {
    const char *from;
    const char *to;
    Map followed; /* the inode numbers of the files whose names have been saved */
    bool has_missed_names;
} RenameDirection;

/*
 * Nothing is saved of what happens to a file at `to`, so as with a new link, the names that stay
 * behind count as changed from now on.
 */
static void save_names_left(const ChangedPaths *changes, RenameDirection *direction,
                            const char *from, const char *to, const struct stat *info)
{
    RunHistory *const history = changes->history;
    if (S_ISDIR(info->st_mode) || info->st_nlink < 2 ||
        map_contains(&direction->followed, NUMBER_KEY(info->st_ino)) ||
        importance_of_path(changes, to) != IMPORTANCE_NOTHING ||
        importance_of_path(changes, from) == IMPORTANCE_NOTHING)
        return;
    map_put(&direction->followed, NUMBER_KEY(info->st_ino), NULL);
    direction->has_missed_names |= !find_names(changes, from, info);
    AUTO_LIST StringList names = {0};
    aliases_list(&history->aliases, history->recorder.view, from, info, &names);
    for (size_t i = 0; i < names.count; i++)
        if (!path_below(names.items[i], direction->from) &&
            !path_below(names.items[i], direction->to))
            save_path(changes, (PathStep){.path = names.items[i], .op = OP_LINK_FROM, .other = to},
                      importance_of_path(changes, names.items[i]), NULL);
}

static void follow_rename(const ChangedPaths *changes, const Place *source, const char *destination,
                          const StringList *below)
{
    RenameDirection direction = {.from = source->path, .to = destination};
    if (source->presence != PLACE_OCCUPIED)
        return;
    save_names_left(changes, &direction, source->path, destination, &source->info);
    for (size_t i = 0; i < below->count; i++) {
        AUTO_FREE char *from = path_join(source->path, below->items[i]);
        AUTO_FREE char *to = path_join(destination, below->items[i]);
        struct stat info;
        if (reach_stat(changes->history->recorder.view, from, &info))
            save_names_left(changes, &direction, from, to, &info);
    }
    /* One note stands for a whole tree, which a package manager may have filled with links. */
    if (direction.has_missed_names)
        note_missing_names(changes, source->path);
    map_free(&direction.followed, NULL);
}

/*
 * A file that was inherited open may be written, but what it held is saved all the same. It is
 * usually the run's own output, so `restore --all` takes it only if it was overwritten by name.
 */
static Importance importance_of_inherited(const ChangedPaths *changes, const Effect *effect)
{
    const char *const written = effect->as_written ? effect->as_written : "";
    const bool is_by_name = !after_prefix(written, "/dev/") && !after_prefix(written, "/proc/");
    const Importance importance = importance_of_path(changes, effect->place.path);
    if (is_by_name && !effect->appends && effect->op != OP_TIMES && effect->place.info.st_size > 0)
        return importance;
    return MIN(importance, IMPORTANCE_SAVING);
}

static bool has_state(const Effect *effect)
{
    const Place *const place = &effect->place;
    if (effect->kind != TARGET_FILE || effect->op == OP_READ || !place->path ||
        place->path[0] != '/' || place->presence == PLACE_UNREACHABLE || place->is_private ||
        path_is_in_proc_or_sys(place->path))
        return false;
    const bool writes = effect->op == OP_WRITE || effect->op == OP_TRUNCATE;
    return !writes || place_is(place, S_IFREG);
}

void save_changed_paths(Session *session, const Subject *subject, const Call *call,
                        const Judgement *judgement, SavedCall *saved)
{
    const ChangedPaths changes = {session,          subject, call,
                                  session->history, saved,   judgement->test.name};
    const Effect *const effects = call->effects;
    const bool is_pair = op_starts_pair(effects[0].op);
    AUTO_LIST StringList below = {0};
    if (is_pair && has_state(&effects[0]) && has_state(&effects[1]) &&
        (importance_of_verdict(judgement->verdicts[0]) != IMPORTANCE_NOTHING ||
         importance_of_verdict(judgement->verdicts[1]) != IMPORTANCE_NOTHING))
        list_moved(&changes, &below);
    for (size_t i = 0; i < call->effect_count; i++) {
        if (!has_state(&effects[i]))
            continue;
        const PathStep step = {.path = effects[i].place.path,
                               .op = effects[i].op,
                               .other = is_pair ? effects[1 - i].place.path : NULL};
        Importance importance = importance_of_verdict(judgement->verdicts[i]);
        if (importance == IMPORTANCE_NOTHING && session->history->is_real &&
            policy_is_inherited(session->settings->policy, &effects[i]))
            importance = importance_of_inherited(&changes, &effects[i]);
        if (importance == IMPORTANCE_NOTHING &&
            (judgement->hard_links.count > 0 || judgement->hard_links.unfound > 0))
            importance = IMPORTANCE_SAVING;
        const bool has_tree = below.count > 0 && importance != IMPORTANCE_NOTHING;
        /* The verdict on a directory that moves is the worst of those on all that is in it. */
        if (has_tree)
            importance = importance_of_path(&changes, step.path);
        save_path(&changes, step, importance, &effects[i].place);
        save_other_names(&changes, &effects[i], importance);
        if (has_tree)
            save_moved(&changes, &step, &below);
        if (step.other && (step.op == OP_RENAME_FROM || effects[i].exchanges))
            follow_rename(&changes, &effects[i].place, step.other, &below);
    }
}
