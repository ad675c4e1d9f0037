#include "report/census.h"

#include "base/pathname.h"

/* Returns whether the node is new. */
static bool find_node(Census *census, const char *name, NodeId *ret_id)
{
    if (census->node_count == NO_NODE)
        APPEND(census->nodes, census->node_count, (CensusNode){0});
    *ret_id = (NodeId)tally_place(&census->names, name, strlen(name)) + 1;
    if (*ret_id < census->node_count)
        return false;
    const bool is_path = name[0] == '/';
    const CensusNode node = {
        .holds_landmark = is_path && holds_landmark(census->landmarks, name),
        .is_common_ground = is_path && is_common_ground(census->landmarks, name),
    };
    APPEND(census->nodes, census->node_count, node);
    return true;
}

static NodeId find_target(Census *census, const json_t *effect)
{
    AUTO_FREE char *name = read_target(effect);
    NodeId target = NO_NODE;
    bool is_new = find_node(census, name, &target);
    for (NodeId child = target; is_new && name[0] == '/' && path_climb(name);) {
        NodeId parent = NO_NODE;
        is_new = find_node(census, name, &parent);
        census->nodes[child].parent = parent;
        child = parent;
    }
    return target;
}

NodeId census_add(Census *census, const json_t *effect)
{
    const NodeId id = find_target(census, effect);
    CensusNode *const node = &census->nodes[id];
    Action action;
    action_read(effect, &action);
    const Gist gist = action_gist(&action);
    action_free(&action);
    if (!node->is_target || gist_compare(gist, node->worst) < 0)
        node->worst = gist;
    if (!node->is_target)
        APPEND(census->targets, census->target_count, id);
    node->is_target = true;
    AUTO_FREE char *rule = node->denial ? NULL : read_denial(effect);
    if (rule)
        node->denial = (uint32_t)tally_place(&census->denials, rule, strlen(rule)) + 1;
    return id;
}

void census_close(Census *census)
{
    tally_free(&census->names);
    tally_free(&census->denials);
}

void census_free(Census *census)
{
    census_close(census);
    free(census->nodes);
    free(census->targets);
}
