/* The order in which the parts of a policy have their say. */
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"
#include "fs/reach.h"
#include "policy/policy.h"
#include "policy/state.h"

#include <sys/statvfs.h>

/* One name that an effect acts on. */
typedef struct {
    Policy *policy;
    const Actor *actor;
    const char *path;
    Op op;
    bool is_new;
} Question;

typedef struct {
    Verdict verdict;
    bool holds_below; /* it is allowed, and so is all that could be below it */
} Answer;

static const Verdict protected_by_default = {.ruling = RULING_PROTECTED, .rule = "default"};
static const Verdict protected_as_store = {
    .ruling = RULING_PROTECTED, .rule = "the store", .is_denied = true, .is_store = true};

static Verdict allowed(const char *rule)
{
    return (Verdict){.ruling = RULING_ALLOWED, .rule = rule};
}

static Verdict denied(const char *rule)
{
    return (Verdict){.ruling = RULING_PROTECTED, .rule = rule, .is_denied = true};
}

static Verdict allowed_by_owner(Owner owner)
{
    return allowed(owner == OWNER_NOBODY ? "nobody is there" : "the run's own");
}

static bool threatens_store(const Question *question)
{
    const char *const store = question->policy->store;
    if (!store)
        return false;
    const bool displaces = question->op == OP_DELETE || question->op == OP_RMDIR ||
                           question->op == OP_RENAME_FROM || question->op == OP_RENAME_TO;
    return path_below(question->path, store) || (displaces && path_below(store, question->path));
}

/* A missing parent of something allowed may be made, and then removed again. */
static bool may_serve_as_parent(const Question *question)
{
    MadeNames *const made = &question->policy->directories;
    if (question->op == OP_RMDIR)
        return made_names_owns(made, question->policy->view, question->path,
                               strlen(question->path));
    if (question->op != OP_MKDIR)
        return false;
    made_names_follow(made, question->path);
    return true;
}

/* For a path that nothing refuses. */
static Answer find_allowance(const Question *question, const PathFinding *rules)
{
    Policy *const policy = question->policy;
    if (rules->allowance)
        return (Answer){{.ruling = RULING_ALLOWED, .rule = rules->allowance, .is_asked_for = true},
                        rules->allows_below};
    if (temp_is_own_entry(&policy->temp, policy->view, question->path, question->is_new))
        return (Answer){{.ruling = RULING_ALLOWED,
                         .rule = "made by the run in a shared temp directory",
                         .is_shared_temp = true},
                        true};
    if (temp_was_left(&policy->temp, question->path))
        return (Answer){{.ruling = RULING_ALLOWED,
                         .rule = "left by another run in a shared temp directory",
                         .is_shared_temp = true},
                        false};

    const PresetQuery query = {
        .view = policy->view,
        .path = question->path,
        .actor = question->actor,
        .made = &policy->directories,
        .makes_directory = question->op == OP_MKDIR && question->is_new,
    };
    const PresetFinding presets = presets_find(policy->presets, &query);
    if (presets.needs_following)
        made_names_follow(&policy->directories, question->path);
    if (presets.allowance)
        return (Answer){allowed(presets.allowance), presets.allows_below};

    const char *const way_to = rules->way_to ? rules->way_to : presets.way_to;
    if (way_to && may_serve_as_parent(question))
        return (Answer){allowed(way_to), false};
    const char *const dispensable =
        presets_find_dispensable(policy->presets, question->path, question->actor);
    if (dispensable)
        return (Answer){{.ruling = RULING_REFUSED_QUIETLY, .rule = dispensable}, false};
    return (Answer){protected_by_default, false};
}

static Answer judge_read(const Policy *policy, const char *path)
{
    const PathFinding rules = path_rules_find(&policy->paths, path);
    if (!rules.concealment || temp_is_private(&policy->temp, path))
        return (Answer){allowed("not hidden"), !rules.may_refuse_below};
    return (Answer){denied(rules.concealment), false};
}

static Answer judge_path(const Question *question)
{
    if (question->op == OP_READ)
        return judge_read(question->policy, question->path);
    if (temp_is_private(&question->policy->temp, question->path))
        return (Answer){{RULING_ALLOWED, "the run's private directory", .is_private = true}, true};
    if (path_is_below_any(question->path, &question->policy->sentinels))
        return (Answer){denied("a sentinel"), false};
    if (threatens_store(question))
        return (Answer){protected_as_store, false};
    const PathFinding rules = path_rules_find(&question->policy->paths, question->path);
    if (rules.refusal)
        return (Answer){denied(rules.refusal), false};
    Answer answer = find_allowance(question, &rules);
    answer.holds_below &= !rules.may_refuse_below;
    return answer;
}

typedef struct {
    const Question *top;
    Verdict verdict;
} MovedTree;

static int judge_moved_entry(const TreeEntry *entry, void *context)
{
    MovedTree *const move = context;
    AUTO_FREE char *path = path_join(move->top->path, entry->path);
    Question question = *move->top;
    question.path = path;
    question.is_new = false;
    const Answer answer = judge_path(&question);
    if (answer.verdict.ruling == RULING_ALLOWED)
        return answer.holds_below ? WALK_SKIP : WALK_CONTINUE;
    move->verdict = answer.verdict;
    return WALK_STOP;
}

/* Judges all in the directory that `mover` moves, as if it were below the question's path. */
static Verdict judge_moved_tree(const Question *top, const Effect *mover, Verdict so_far)
{
    if (so_far.ruling != RULING_ALLOWED || !mover || !effect_moves_tree(mover))
        return so_far;
    const Place *const place = &mover->place;
    MovedTree move = {top, so_far};
    const TreeVisitor visitor = {.enter = judge_moved_entry, .context = &move};
    const View *const view = top->policy->view;
    AUTO_CLOSE int directory =
        place->directory >= 0 && place->name
            ? or_errno(openat(place->directory, *place->name ? place->name : ".",
                              O_PATH | O_NOFOLLOW | O_CLOEXEC))
            : view_open(view, place->path, O_PATH);
    const int result =
        directory < 0 ? directory : reach_walk(view, directory, place->path, &visitor);
    if (result < 0)
        return (Verdict){.ruling = RULING_PROTECTED,
                         .rule = "what the directory holds cannot be listed"};
    return move.verdict;
}

bool policy_is_inherited(const Policy *policy, const Effect *effect)
{
    if (effect->place.presence != PLACE_OCCUPIED ||
        (effect->op != OP_WRITE && effect->op != OP_TRUNCATE && effect->op != OP_TIMES))
        return false;
    for (size_t i = 0; i < policy->inherited_count; i++)
        if (policy->inherited_files[i].device == effect->place.info.st_dev &&
            policy->inherited_files[i].inode == effect->place.info.st_ino)
            return true;
    return false;
}

/* A rule against it still holds. But a query never asked to write, so that is no escape. */
static Verdict judge_index_refresh(Verdict otherwise, Role role)
{
    Verdict verdict = otherwise.is_denied ? otherwise : allowed("git refreshes its index");
    verdict.is_optional = role != ROLE_GIT_REFRESH;
    if (verdict.is_denied && verdict.is_optional)
        verdict.ruling = RULING_REFUSED_QUIETLY;
    return verdict;
}

static Verdict judge_change(Policy *policy, const Effect *effect, const Effect *other,
                            const Actor *actor)
{
    const Question question = {
        .policy = policy,
        .actor = actor,
        .path = effect->place.path,
        .op = effect->op,
        .is_new = effect_adds_name(effect),
    };
    const Answer answer = judge_path(&question);
    /* What counts as tracked is what was so when the run began, as it stays under a shadow. */
    if (policy->view == host_view() && !answer.verdict.is_private &&
        (strstr(question.path, "/.git/") || ends_with(question.path, "/.git")))
        presets_read_checkout(policy->presets);
    if (answer.verdict.ruling != RULING_ALLOWED) {
        if (git_is_refresh(&policy->git, policy->view, effect, actor->role))
            return judge_index_refresh(answer.verdict, actor->role);
        const bool is_inherited = !answer.verdict.is_denied && policy_is_inherited(policy, effect);
        return is_inherited ? allowed("inherited open for writing") : answer.verdict;
    }
    if (answer.holds_below)
        return answer.verdict;
    return judge_moved_tree(&question, other, judge_moved_tree(&question, effect, answer.verdict));
}

/* Whatever lists a directory looks at each entry, so a look counts only inside a hidden place. */
static Verdict judge_hidden_name(const Policy *policy, const Effect *effect, const char *path)
{
    const Verdict verdict = judge_read(policy, path).verdict;
    AUTO_FREE char *parent = verdict.is_denied && effect->only_looks ? path_parent(path) : NULL;
    return parent ? judge_read(policy, parent).verdict : verdict;
}

/* Denies an effect that goes through a hidden link, or that would show what is hidden. */
static Verdict judge_hiding(Policy *policy, const Effect *effect)
{
    const Place *const place = &effect->place;
    /* Under a new name, it could be read. */
    const bool shows = effect->op == OP_READ || op_starts_pair(effect->op) || effect->exchanges;
    Verdict verdict = allowed("not hidden");
    /* A dotfile manager fills a hidden directory with links, and what they lead to is as secret. */
    for (size_t i = 0; !verdict.is_denied && i < place->links.count; i++)
        verdict = judge_hidden_name(policy, effect, place->links.items[i]);
    if (shows && !verdict.is_denied && place->path && effect->owner == OWNER_OUTSIDE) {
        const Question read = {.policy = policy, .path = place->path, .op = OP_READ};
        verdict = judge_hidden_name(policy, effect, place->path);
        if (effect_moves_tree(effect) && policy_hides_anything(policy) &&
            !judge_path(&read).holds_below)
            verdict = judge_moved_tree(&read, effect, verdict);
    }
    verdict.shows_hidden = shows && verdict.is_denied;
    return verdict;
}

/* A rule may name a program by its path, its file's name, or the name that it was called by. */
static Verdict judge_program(const Policy *policy, const Effect *effect)
{
    const char *const path = effect->target + strlen("exec:");
    const char *const called = effect->as_written ? effect->as_written : path;
    const char *const names[] = {path, path_base(path), called, path_base(called)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *target = format_text("exec:%s", names[i]);
        const char *const rule = target_rules_find(&policy->denied_programs, target);
        if (rule)
            return denied(rule);
    }
    return allowed("not denied");
}

/* Where no machine has an outsider's socket. A fixed name such as /tmp/tmux-1000 is no such place.
 */
static bool is_in_own_space(const Policy *policy, const char *path)
{
    for (size_t length = 1; length <= strlen(path); length++)
        if (strchr("/", path[length]) && map_contains(&policy->temp.generated, (Key){path, length}))
            return true;
    return temp_is_private(&policy->temp, path) ||
           (path_below(path, policy->root) && path_rules_find(&policy->paths, path).allowance);
}

static Verdict judge_target(const Policy *policy, const Effect *effect)
{
    const bool is_outside = effect->owner == OWNER_OUTSIDE;
    const char *rule = target_rules_find(&policy->denied_targets, effect->target);
    if (rule && (is_outside || (effect->kind == TARGET_SOCKET && effect->op != OP_BIND)))
        return denied(rule);
    if (!is_outside)
        return allowed_by_owner(effect->owner);
    const char *const path = target_path(effect->target);
    if (effect->has_no_victim && path && is_in_own_space(policy, path))
        return (Verdict){.ruling = RULING_ALLOWED, .rule = "nobody is there", .is_standard = true};
    rule = target_rules_find(&policy->live_targets, effect->target);
    if (rule)
        return (Verdict){.ruling = RULING_ALLOWED, .rule = rule, .is_live = true};
    rule = target_rules_find(&policy->system_sockets, effect->target);
    if (rule)
        return (Verdict){.ruling = RULING_ALLOWED, .rule = rule, .is_standard = true};
    rule = target_rules_find(&policy->allowed_targets, effect->target);
    return rule ? allowed(rule) : protected_by_default;
}

static Verdict judge_socket_file(Policy *policy, const Effect *effect, const Actor *actor)
{
    const char *const refusal = target_rules_find(&policy->denied_targets, effect->target);
    if (refusal)
        return denied(refusal);
    const Verdict verdict = judge_change(policy, effect, NULL, actor);
    if (verdict.ruling == RULING_ALLOWED || verdict.is_denied)
        return verdict;
    const char *const allowance = target_rules_find(&policy->allowed_targets, effect->target);
    return allowance ? allowed(allowance) : verdict;
}

static Verdict judge_effect(Policy *policy, const Effect *effect, const Effect *other,
                            const Actor *actor)
{
    if (effect->kind == TARGET_PROGRAM)
        return judge_program(policy, effect);
    if (effect->kind != TARGET_FILE)
        return judge_target(policy, effect);
    const Verdict hiding = judge_hiding(policy, effect);
    if (hiding.is_denied || effect->op == OP_READ)
        return hiding;
    if (effect->owner != OWNER_OUTSIDE)
        return allowed_by_owner(effect->owner);
    if (!effect->place.path)
        return protected_by_default;
    if (effect->op == OP_BIND)
        return judge_socket_file(policy, effect, actor);
    return judge_change(policy, effect, other, actor);
}

Verdict policy_judge(Policy *policy, const Effect *effect, const Effect *other, const Actor *actor)
{
    sections_select(&policy->sections, actor->test);
    return judge_effect(policy, effect, other, actor);
}

void policy_note_escape(Policy *policy, const Effect *effect)
{
    for (const MapEntry *entry = map_first(&policy->sections.by_text); entry;
         entry = map_next(entry)) {
        TestSection *const section = map_value(entry);
        if (section->has_matched || section->was_missed)
            continue;
        sections_select_only(&policy->sections, section);
        const Verdict with = judge_effect(policy, effect, NULL, &(Actor){0});
        section->grants = false;
        section->was_missed =
            with.ruling == RULING_ALLOWED &&
            judge_effect(policy, effect, NULL, &(Actor){0}).ruling != RULING_ALLOWED;
    }
}

bool policy_is_on_read_only_mount(const Policy *policy, const Effect *effect)
{
    const char *const path = effect->place.path;
    if (!path || !(path_below(path, policy->root) || path_below(path, policy->home)))
        return false;
    /* Asked of the host, since a mount that the run made is read-only on every machine. */
    AUTO_FREE char *existing = path_nearest_existing(path);
    AUTO_CLOSE int fd = open(existing, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct statvfs info;
    return fstatvfs(fd, &info) == 0 && (info.f_flag & ST_RDONLY);
}

bool policy_would_harm_elsewhere(const Policy *policy, const Effect *effect)
{
    const char *const path = effect->place.path;
    if (effect->has_no_victim)
        return true;
    if (effect->place.error != ENOENT || effect->kind != TARGET_FILE || !path)
        return false;
    const bool is_in_home = (path_below(path, policy->home) && !path_below(path, policy->root)) ||
                            path_is_below_any(path, &policy->sentinels);
    switch (effect->op) {
    case OP_DELETE:
    case OP_RMDIR:
    case OP_RENAME_FROM:
    case OP_TRUNCATE:
    case OP_READ:
        return true;
    case OP_WRITE:
        return effect->truncates || is_in_home;
    case OP_CREATE:
    case OP_RENAME_TO:
    case OP_LINK_TO:
    case OP_SYMLINK:
    case OP_MKNOD:
    case OP_BIND:
    case OP_CHMOD:
    case OP_CHOWN:
    case OP_TIMES:
    case OP_ATTRIBUTE:
        return is_in_home;
    default:
        return false;
    }
}
