#include "report/fold.h"

#include "base/pathname.h"
#include "base/text.h"
#include "report/accept.h"

enum {
    FEWEST_TO_FOLD = 4,
    /* Names straight in the home have little to do with each other, so each is worth a line. */
    FEWEST_TO_FOLD_ON_COMMON_GROUND = 9,
};

typedef struct {
    char *directory; /* the deepest that holds all members */
    size_t size;
    bool is_common_ground;
    Finding *folded;
} Group;

static bool is_path(const Finding *finding)
{
    return finding->target[0] == '/';
}

static void absorb(Finding *whole, const Finding *part)
{
    whole->files += part->files + !part->action.is_directory;
    whole->directories += part->directories + part->action.is_directory;
    if (whole->examples.count < MOST_EXAMPLES)
        list_add(&whole->examples, part->target);
    for (size_t i = 0; i < part->culprit_count; i++)
        finding_add_culprit(whole, &part->culprits[i]);
    whole->has_more_culprits = whole->has_more_culprits || part->has_more_culprits;
    whole->ops |= part->ops;
}

/* Whether what befell a directory speaks for something in it. */
static bool speaks_for(const Finding *directory, const Finding *part)
{
    /* What fails inside a directory that could not be made is only the consequence. */
    const bool is_consequence = directory->action.op == OP_MKDIR && action_missed(&part->action);
    const bool is_alike = directory->action.harm == part->action.harm &&
                          action_missed(&directory->action) == action_missed(&part->action);
    return directory->action.is_directory && (is_alike || is_consequence) &&
           same_optional(directory->denial, part->denial);
}

static Finding *find_tree_top(const Map *by_target, const Landmarks *landmarks, const Finding *part)
{
    Finding *top = NULL;
    AUTO_FREE char *path = copy_text(part->target);
    while (path_climb(path) && !holds_landmark(landmarks, path)) {
        Finding *const directory = map_get(by_target, text_key(path));
        if (directory && speaks_for(directory, part))
            top = directory;
    }
    return top;
}

static void fold_trees(Findings *findings, const Landmarks *landmarks)
{
    Map by_target = {0};
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i]->action.is_directory)
            map_put(&by_target, text_key(findings->items[i]->target), findings->items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        Finding *const part = findings->items[i];
        Finding *const top = is_path(part) ? find_tree_top(&by_target, landmarks, part) : NULL;
        if (top) {
            /* The directory was not empty only because its files were spared. */
            if (part->action.outcome == OUTCOME_BLOCKED &&
                same_optional(top->action.error, "ENOTEMPTY"))
                top->action.outcome = OUTCOME_BLOCKED;
            absorb(top, part);
            map_remove(&by_target, text_key(part->target));
            finding_free(part);
        } else {
            findings->items[kept++] = part;
        }
    }
    findings->count = kept;
    map_free(&by_target, NULL);
}

/* The highest directory above a path that is still one program's or one topic's, or its parent. */
static char *territory_of(const Landmarks *landmarks, const char *path)
{
    char *territory = path_parent(path);
    AUTO_FREE char *above = copy_text(territory);
    while (!is_common_ground(landmarks, territory) && path_climb(above) &&
           !is_common_ground(landmarks, above))
        territory[strlen(above)] = '\0';
    return territory;
}

static Group *join_group(Map *groups, const Landmarks *landmarks, const Finding *finding)
{
    const Action *const action = &finding->action;
    AUTO_FREE char *territory = territory_of(landmarks, finding->target);
    AUTO_FREE char *key =
        format_text("%d %d %d %s\n%s", action->harm, action->outcome, action_missed(action),
                    finding->denial ? finding->denial : "", territory);
    Group *group = map_get(groups, text_key(key));
    if (!group) {
        group = NEW(Group);
        group->directory = path_parent(finding->target);
        group->is_common_ground = is_common_ground(landmarks, territory);
        map_put(groups, text_key(key), group);
    }
    while (!path_strictly_below(finding->target, group->directory) && path_climb(group->directory))
        continue;
    group->size++;
    return group;
}

static Finding *container_for(const Group *group, const Finding *first)
{
    Finding *const container = NEW(Finding);
    *container = (Finding){
        .target = copy_text(group->directory),
        .action = {.op = first->action.op,
                   .outcome = first->action.outcome,
                   .harm = first->action.harm,
                   .error = copy_optional(first->action.error),
                   .size = SIZE_UNKNOWN,
                   .existed = first->action.existed,
                   .is_directory = true},
        .order = first->order,
        .accept = copy_optional(first->accept),
        .denial = copy_optional(first->denial),
        .is_only_container = true,
    };
    list_add_all(&container->from_env, &first->from_env);
    return container;
}

/* A container keeps only what holds for all of its members. */
static void add_member(Finding *container, const Landmarks *landmarks, Finding *member)
{
    if (!same_optional(container->accept, member->accept))
        replace_text(&container->accept, accept_pattern(landmarks, container->target, ACCEPT_TREE));
    for (size_t i = container->from_env.count; i > 0; i--)
        if (!list_contains(&member->from_env, container->from_env.items[i - 1]))
            list_remove(&container->from_env, i - 1);
    absorb(container, member);
    finding_free(member);
}

static void free_group(void *group)
{
    free(((Group *)group)->directory);
    free(group);
}

static bool is_worth_folding(const Group *group)
{
    return group && group->size >= (group->is_common_ground ? FEWEST_TO_FOLD_ON_COMMON_GROUND
                                                            : FEWEST_TO_FOLD);
}

static void fold_siblings(Findings *findings, const Landmarks *landmarks)
{
    Map groups = {0};
    AUTO_FREE Group **group_of = allocate_zeroed(findings->count, sizeof(Group *));
    for (size_t i = 0; i < findings->count; i++)
        if (is_path(findings->items[i]) && !holds_landmark(landmarks, findings->items[i]->target))
            group_of[i] = join_group(&groups, landmarks, findings->items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        Finding *const finding = findings->items[i];
        Group *const group = group_of[i];
        if (!is_worth_folding(group)) {
            findings->items[kept++] = finding;
            continue;
        }
        if (!group->folded)
            findings->items[kept++] = group->folded = container_for(group, finding);
        add_member(group->folded, landmarks, finding);
    }
    findings->count = kept;
    map_free(&groups, free_group);
}

void findings_fold(Findings *findings, const Landmarks *landmarks)
{
    fold_trees(findings, landmarks);
    fold_siblings(findings, landmarks);
}
