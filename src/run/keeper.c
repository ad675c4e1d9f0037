#include "run/keeper.h"

#include "base/file.h"
#include "base/pathname.h"
#include "history/reach.h"
#include "run/commands.h"

enum {
    LARGEST_APPENDED_VERSION = 64 * 1024
};

typedef enum {
    WORTH_NOTHING, /* temp space and the runners' caches */
    WORTH_KEEPING,
    WORTH_PROTECTING,
} Worth;

typedef struct {
    Session *session;
    const Subject *subject;
    const Call *call;
    Keeping *keeping;
    KeptCall *kept;
} Keeper;

static Worth worth_of_verdict(Verdict verdict)
{
    if (verdict.ruling == RULING_PROTECTED)
        return WORTH_PROTECTING;
    return verdict.is_asked_for ? WORTH_KEEPING : WORTH_NOTHING;
}

static Worth worth_of_path(const Keeper *keeper, const char *path)
{
    AUTO_FREE char *copy = copy_text(path);
    const Effect effect = {
        .op = OP_CHMOD, .target = copy, .place = {.path = copy, .directory = -1}};
    const Actor actor = actor_of(keeper->subject);
    return worth_of_verdict(policy_judge(keeper->session->settings->policy, &effect, NULL, &actor));
}

static void note_failure(const Keeper *keeper, const char *path, int result)
{
    if (result < 0 && !keeper->kept->unsaved) {
        keeper->kept->unsaved = copy_text(path);
        keeper->kept->failure = result;
    }
}

/* Without this, a log that is opened for every line would fill the store with its beginnings. */
static bool only_appends(const Keeper *keeper, const PathStep *step)
{
    const Effect *const effect = &keeper->call->effects[0];
    return step->op == OP_WRITE && (keeper->call->flags & O_APPEND) && !effect->truncates &&
           effect->place.info.st_size > LARGEST_APPENDED_VERSION &&
           recorder_knows(&keeper->keeping->recorder, step->path);
}

/* `place` is NULL for a path that the call does not name. */
static void keep_path(const Keeper *keeper, PathStep step, Worth worth, const Place *place)
{
    Keeping *const keeping = keeper->keeping;
    if (worth < (keeping->is_real ? WORTH_KEEPING : WORTH_PROTECTING) ||
        (keeping->is_real && keeper->kept->unsaved))
        return;
    step.is_protected = worth == WORTH_PROTECTING;
    step.is_fleeting = path_below(step.path, keeper->session->workspace) != NULL;
    if (!only_appends(keeper, &step))
        step.saving = keeping->is_real ? SAVE_OR_FAIL : SAVE_IF_POSSIBLE;
    AUTO_CLOSE int file = place && place->directory >= 0 && place->name
                              ? reach_entry(place->directory, place->name)
                              : reach_path(keeping->recorder.view, step.path);
    note_failure(keeper, step.path,
                 recorder_add_step(&keeping->recorder, &keeper->kept->call, &step, file));
}

static bool find_names(const Keeper *keeper, const char *path, const struct stat *info)
{
    Keeping *const keeping = keeper->keeping;
    return aliases_search(&keeping->aliases, keeping->recorder.view, path, info) == 0;
}

static void note_missing_names(const Keeper *keeper, const char *path)
{
    AUTO_FREE char *note = format_text(
        "%s has hard links that were not found nearby; changes to it are not listed under those",
        path);
    journal_add_note(keeper->session->journal, note, NO_COMMAND);
}

/* A descriptor outlives its name, and still leads to the file that the other names have. */
static bool has_lost_its_name(const Keeper *keeper, const Place *place)
{
    struct stat named;
    return keeper->keeping->is_real && place->name && !*place->name &&
           !(reach_stat(keeper->keeping->recorder.view, place->path, &named) &&
             same_inode(&named, &place->info));
}

/* A new link's source counts as changed, because writes through the new name can go unseen. */
static void keep_other_names(const Keeper *keeper, const Effect *effect, Worth worth)
{
    Keeping *const keeping = keeper->keeping;
    const Place *const place = &effect->place;
    if (place->presence != PLACE_OCCUPIED || place_is(place, S_IFDIR))
        return;
    if (effect->op == OP_LINK_FROM && worth != WORTH_NOTHING)
        aliases_note(&keeping->aliases, place->path, &place->info);
    if (!op_changes_file_itself(effect->op) && effect->op != OP_LINK_FROM)
        return;
    struct stat info = place->info;
    /* The search takes the path that it starts from for one of the names. */
    if (worth != WORTH_NOTHING && has_lost_its_name(keeper, place))
        info.st_nlink++;
    if (info.st_nlink < 2)
        return;
    if (worth != WORTH_NOTHING && !find_names(keeper, place->path, &info))
        note_missing_names(keeper, place->path);
    AUTO_LIST StringList names = {0};
    aliases_list(&keeping->aliases, keeping->recorder.view, place->path, &place->info, &names);
    for (size_t i = 0; i < names.count; i++)
        keep_path(keeper,
                  (PathStep){.path = names.items[i], .op = effect->op, .other = place->path},
                  worth_of_path(keeper, names.items[i]), NULL);
}

/* What is below a directory that moves, by its path relative to either name. */
static void list_moved(const Keeper *keeper, StringList *below)
{
    for (size_t i = 0; i < keeper->call->effect_count; i++) {
        const Effect *const effect = &keeper->call->effects[i];
        if (effect_moves_tree(effect))
            note_failure(
                keeper, effect->place.path,
                reach_list_tree(keeper->keeping->recorder.view, effect->place.path, below));
    }
    list_sort(below);
}

static void keep_moved(const Keeper *keeper, const PathStep *top, const StringList *below)
{
    for (size_t i = 0; i < below->count; i++) {
        if (i > 0 && strcmp(below->items[i], below->items[i - 1]) == 0)
            continue;
        AUTO_FREE char *path = path_join(top->path, below->items[i]);
        AUTO_FREE char *other = path_join(top->other, below->items[i]);
        keep_path(keeper, (PathStep){.path = path, .op = top->op, .other = other},
                  worth_of_path(keeper, path), NULL);
    }
}

/* One direction of a rename. An exchange has two. */
typedef struct {
    const char *from;
    const char *to;
    Map followed; /* the inode numbers of the files whose names have been kept */
    bool has_missed_names;
} Departure;

/*
 * Nothing is saved of what happens to a file at `to`, so as with a new link, the names that stay
 * behind count as changed from now on.
 */
static void keep_names_left(const Keeper *keeper, Departure *departure, const char *from,
                            const char *to, const struct stat *info)
{
    Keeping *const keeping = keeper->keeping;
    if (S_ISDIR(info->st_mode) || info->st_nlink < 2 ||
        map_contains(&departure->followed, NUMBER_KEY(info->st_ino)) ||
        worth_of_path(keeper, to) != WORTH_NOTHING || worth_of_path(keeper, from) == WORTH_NOTHING)
        return;
    map_put(&departure->followed, NUMBER_KEY(info->st_ino), NULL);
    departure->has_missed_names |= !find_names(keeper, from, info);
    AUTO_LIST StringList names = {0};
    aliases_list(&keeping->aliases, keeping->recorder.view, from, info, &names);
    for (size_t i = 0; i < names.count; i++)
        if (!path_below(names.items[i], departure->from) &&
            !path_below(names.items[i], departure->to))
            keep_path(keeper, (PathStep){.path = names.items[i], .op = OP_LINK_FROM, .other = to},
                      worth_of_path(keeper, names.items[i]), NULL);
}

static void follow_departure(const Keeper *keeper, const Place *source, const char *destination,
                             const StringList *below)
{
    Departure departure = {.from = source->path, .to = destination};
    if (source->presence != PLACE_OCCUPIED)
        return;
    keep_names_left(keeper, &departure, source->path, destination, &source->info);
    for (size_t i = 0; i < below->count; i++) {
        AUTO_FREE char *from = path_join(source->path, below->items[i]);
        AUTO_FREE char *to = path_join(destination, below->items[i]);
        struct stat info;
        if (reach_stat(keeper->keeping->recorder.view, from, &info))
            keep_names_left(keeper, &departure, from, to, &info);
    }
    /* One note stands for a whole tree, which a package manager may have filled with links. */
    if (departure.has_missed_names)
        note_missing_names(keeper, source->path);
    map_free(&departure.followed, NULL);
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

void keep_effects(Session *session, const Subject *subject, const Call *call,
                  const Judgement *judgement, KeptCall *kept)
{
    const Keeper keeper = {session, subject, call, session->keeping, kept};
    const Effect *const effects = call->effects;
    const bool is_pair = op_starts_pair(effects[0].op);
    AUTO_LIST StringList below = {0};
    if (is_pair && has_state(&effects[0]) && has_state(&effects[1]) &&
        (worth_of_verdict(judgement->verdicts[0]) != WORTH_NOTHING ||
         worth_of_verdict(judgement->verdicts[1]) != WORTH_NOTHING))
        list_moved(&keeper, &below);
    for (size_t i = 0; i < call->effect_count; i++) {
        if (!has_state(&effects[i]))
            continue;
        const PathStep step = {.path = effects[i].place.path,
                               .op = effects[i].op,
                               .other = is_pair ? effects[1 - i].place.path : NULL};
        Worth worth = worth_of_verdict(judgement->verdicts[i]);
        if (worth == WORTH_NOTHING &&
            (judgement->namesakes.count > 0 || judgement->namesakes.unfound > 0))
            worth = WORTH_KEEPING;
        const bool has_tree = below.count > 0 && worth != WORTH_NOTHING;
        /* The verdict on a directory that moves is the worst of those on all that is in it. */
        if (has_tree)
            worth = worth_of_path(&keeper, step.path);
        keep_path(&keeper, step, worth, &effects[i].place);
        keep_other_names(&keeper, &effects[i], worth);
        if (has_tree)
            keep_moved(&keeper, &step, &below);
        if (step.other && (step.op == OP_RENAME_FROM || effects[i].exchanges))
            follow_departure(&keeper, &effects[i].place, step.other, &below);
    }
}
