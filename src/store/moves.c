#include "store/moves.h"

#include "base/pathname.h"
#include "base/text.h"

/* A rename from the path of `plan->items[first]` to that of `home`. */
typedef struct {
    const Plan *plan;
    size_t first;
    const PlanItem *home;
} Move;

static Key identity_key(const State *state)
{
    return (Key){&state->identity, sizeof state->identity};
}

/* In order of path, all that is below an item is among those that begin with its path. */
static bool is_in_range(const Move *move, size_t index)
{
    PlanItem *const *const items = move->plan->items;
    return index < move->plan->count && after_prefix(items[index]->path, items[move->first]->path);
}

static const char *path_within(const Move *move, const PlanItem *item)
{
    return path_below(item->path, move->plan->items[move->first]->path);
}

static PlanItem *item_at_home(const Move *move, const char *rest)
{
    AUTO_FREE char *path = *rest ? path_join(move->home->path, rest) : copy_text(move->home->path);
    return map_get(&move->plan->by_path, text_key(path));
}

/* Anything else would arrive at a path that the plan does not cover, and whose state is not saved.
 */
static bool is_all_expected(const Move *move)
{
    for (size_t i = move->first; is_in_range(move, i); i++) {
        const char *const rest = path_within(move, move->plan->items[i]);
        if (rest && !item_at_home(move, rest))
            return false;
    }
    return true;
}

static void hand_over_states(const Move *move)
{
    for (size_t i = move->first; is_in_range(move, i); i++) {
        PlanItem *const item = move->plan->items[i];
        const char *const rest = path_within(move, item);
        if (!rest)
            continue;
        State *const arrived = &item_at_home(move, rest)->present;
        state_free(arrived);
        *arrived = item->present;
        item->present = (State){0};
    }
}

static bool is_stray(const PlanItem *item)
{
    return state_exists(&item->present) && !state_exists(item->wanted);
}

void moves_undo(Plan *plan, const FileRestorer *restorer)
{
    size_t first = 0;
    while (first < plan->count && !is_stray(plan->items[first]))
        first++;
    if (first == plan->count)
        return;
    Map homes = {0};
    for (size_t i = 0; i < plan->count; i++)
        if (state_exists(plan->items[i]->wanted) && !state_exists(&plan->items[i]->present))
            map_put(&homes, identity_key(plan->items[i]->wanted), plan->items[i]);
    for (size_t i = first; i < plan->count; i++) {
        const PlanItem *const item = plan->items[i];
        const Move move = {plan, i, map_get(&homes, identity_key(&item->present))};
        if (is_stray(item) && move.home && is_all_expected(&move) &&
            put_moved(restorer, move.home->path, item->path) == 0)
            hand_over_states(&move);
    }
    map_free(&homes, NULL);
}
