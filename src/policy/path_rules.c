#include "policy/path_rules.h"

#include "base/pathname.h"
#include "base/text.h"
#include "policy/glob_index.h"

struct PathRule {
    RuleHead head;
    Pattern pattern;
};

typedef struct {
    const PathRule **rules; /* those whose prefix this is */
    size_t count;
    GlobIndex spanning; /* these two have places in `rules`: of most that start with "**" */
    Numbers others;
    const PathRule *spanning_refusal; /* the last such one that is among the others */
    const PathRule **allows_below;    /* up to the first that holds for all tests */
    size_t allow_below_count;
    bool has_refusal_below;
} Node;

/* Of the rules of one sort, the one that matched furthest down the path. */
typedef struct {
    const char *description;
    size_t depth;
} Deepest;

typedef struct {
    PathFinding finding;
    Deepest literal_allow;
    Deepest refusal;
    Deepest concealment;
} RuleSearch;

static Node *node_at(PathRules *rules, const char *path)
{
    return map_get_or_add(&rules->nodes, text_key(path), sizeof(Node));
}

static void index_rule(PathRules *rules, const PathRule *rule, const char *prefix)
{
    Node *const node = node_at(rules, prefix);
    const Glob *const glob = &rule->pattern.glob;
    bool is_indexed = glob->names.count > 0 && same_text(glob->names.items[0], "**");
    /* Such a refusal may match below any path. One of each section is always there to say so. */
    if (is_indexed && rule->head.kind != RULE_ALLOW &&
        (!node->spanning_refusal || node->spanning_refusal->head.section != rule->head.section)) {
        node->spanning_refusal = rule;
        is_indexed = false;
    }
    if (!is_indexed || !glob_index_add(&node->spanning, glob, node->count))
        APPEND(node->others.items, node->others.count, node->count);
    APPEND(node->rules, node->count, rule);
    AUTO_FREE char *path = copy_text(prefix);
    while (path_climb(path)) {
        Node *const ancestor = node_at(rules, path);
        const size_t count = ancestor->allow_below_count;
        if (rule->head.kind != RULE_ALLOW)
            ancestor->has_refusal_below = true;
        else if (count == 0 || ancestor->allows_below[count - 1]->head.section)
            APPEND(ancestor->allows_below, ancestor->allow_below_count, rule);
    }
}

int path_rules_add(PathRules *rules, const char *text, Anchor anchor, RuleHead head, Error *error)
{
    Pattern pattern;
    if (pattern_parse(text, anchor, &pattern, error) < 0)
        return -1;
    pattern.glob.covers_below |= head.kind != RULE_ALLOW;
    PathRule *const rule = NEW(PathRule);
    *rule = (PathRule){head, pattern};
    APPEND(rules->rules, rules->count, rule);
    rules->hides |= head.kind == RULE_HIDE;
    for (size_t i = 0; i < pattern.prefixes.count; i++)
        index_rule(rules, rule, pattern.prefixes.items[i]);
    return 0;
}

static void keep_deepest(Deepest *deepest, const PathRule *rule, size_t depth)
{
    if (!deepest->description || depth > deepest->depth)
        *deepest = (Deepest){rule->head.description, depth};
}

static void consider_allow(RuleSearch *search, const PathRule *rule, GlobMatch match, size_t depth)
{
    if (match.is_on_the_way)
        search->finding.way_to = rule->head.description;
    if (!match.covers)
        return;
    search->finding.allowance = rule->head.description;
    search->finding.allows_below |= match.covers_below;
    if (pattern_is_literal(&rule->pattern))
        keep_deepest(&search->literal_allow, rule, depth);
}

static void consider_refusal(RuleSearch *search, const PathRule *rule, GlobMatch match,
                             size_t depth)
{
    search->finding.may_refuse_below |= match.may_match_below;
    if (!match.covers)
        return;
    keep_deepest(&search->refusal, rule, depth);
    if (rule->head.kind == RULE_HIDE)
        keep_deepest(&search->concealment, rule, depth);
}

static int compare_numbers(const void *left, const void *right)
{
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

/* In their order. At the node's own path, every rule is on its way to a match. */
static Numbers find_candidates(const Node *node, const char *rest)
{
    Numbers places = {0};
    for (size_t i = 0; i < (*rest ? node->others.count : node->count); i++)
        APPEND(places.items, places.count, *rest ? node->others.items[i] : i);
    const size_t in_order = places.count;
    if (node->others.count < node->count)
        glob_index_find(&node->spanning, rest, &places);
    if (places.count > in_order)
        qsort(places.items, places.count, sizeof(size_t), compare_numbers);
    return places;
}

/* `node` stands for the first `length` bytes of `path`. */
static void consider_node(RuleSearch *search, const Node *node, const char *path, size_t length)
{
    const size_t start = length + (path[length] == '/');
    const Numbers places = find_candidates(node, path + start);
    for (size_t i = 0; i < places.count; i++) {
        const PathRule *const rule = node->rules[places.items[i]];
        if (!rule_is_in_force(&rule->head))
            continue;
        const GlobMatch match = glob_match(&rule->pattern.glob, path + start);
        const size_t depth = match.length > 0 ? start + match.length : length;
        if (rule->head.kind == RULE_ALLOW)
            consider_allow(search, rule, match, depth);
        else
            consider_refusal(search, rule, match, depth);
    }
    free(places.items);
    if (path[length] != '\0')
        return;
    search->finding.may_refuse_below |= node->has_refusal_below;
    for (size_t i = 0; i < node->allow_below_count; i++)
        if (rule_is_in_force(&node->allows_below[i]->head))
            search->finding.way_to = node->allows_below[i]->head.description;
}

static const char *unless_overridden(Deepest refusal, Deepest literal_allow)
{
    return literal_allow.depth > refusal.depth ? NULL : refusal.description;
}

PathFinding path_rules_find(const PathRules *rules, const char *path)
{
    RuleSearch search = {0};
    for (size_t length = 1; path[0] == '/'; length += 1 + strcspn(path + length + 1, "/")) {
        const Node *const node = map_get(&rules->nodes, (Key){path, length});
        if (node)
            consider_node(&search, node, path, length);
        if (!node || path[length] == '\0')
            break;
    }
    if (search.literal_allow.description)
        search.finding.allowance = search.literal_allow.description;
    search.finding.refusal = unless_overridden(search.refusal, search.literal_allow);
    search.finding.concealment = unless_overridden(search.concealment, search.literal_allow);
    return search.finding;
}

void path_rules_list_containers(const PathRules *rules, StringList *paths)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->rules[i]->head.kind == RULE_ALLOW)
            pattern_list_containers(&rules->rules[i]->pattern, paths);
}

static void free_node(void *value)
{
    Node *const node = value;
    free(node->rules);
    free(node->allows_below);
    free(node->others.items);
    glob_index_free(&node->spanning);
    free(node);
}

void path_rules_free(PathRules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        pattern_free(&rules->rules[i]->pattern);
        free(rules->rules[i]);
    }
    free(rules->rules);
    map_free(&rules->nodes, free_node);
}
