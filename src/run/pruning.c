#include "run/pruning.h"

#include "base/text.h"
#include "policy/left_files.h"
#include "store/log.h"
#include "store/store.h"

/* A sweep reads every history, so it has to be rare. */
enum {
    SMALLEST_BATCH = 50
};

/* Returns 1 if it was removed, 0 if it is in use or gone, or a negative errno. */
static int remove_run(const char *store, const char *id)
{
    return log_is_being_written(store, id) ? 0 : store_remove_idle_run(store, id);
}

static bool is_expendable(const char *store, const char *id, bool is_surplus)
{
    const bool is_blank = !store_has_inventory(store, id) && !log_summarize(store, id).mode[0];
    return (is_surplus || is_blank) && !history_holds_lost_data(store, id);
}

int prune_store(const char *store, int64_t age_limit, Pruned *ret_pruned, Error *error)
{
    *ret_pruned = (Pruned){0};
    AUTO_LIST StringList ids = {0};
    if (store_list_runs(store, &ids, error) < 0)
        return -1;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    for (size_t i = 0; i < ids.count; i++) {
        const char *const id = ids.items[i];
        const bool is_old =
            age_limit != NO_AGE_LIMIT && now.tv_sec - store_run_started(id) >= age_limit;
        /* Asked first: what a run holds is settled only once it is over. */
        if (store_run_is_held(store, id) ||
            (!is_old && !is_expendable(store, id, i + RUNS_ALWAYS_KEPT < ids.count)))
            continue;
        const int result = remove_run(store, id);
        if (result < 0)
            return FAIL_ERRNO(error, STAGE_CLEAN_UP, result, "cannot remove run %s from %s", id,
                              store);
        ret_pruned->run_count += (uint64_t)result;
    }
    left_files_prune(store);
    return history_sweep(store, &ret_pruned->sweep, error);
}

/* An audit of the first release has no log. A damaged one shows no mode, but counts as lost data.
 */
static bool is_audit_or_arm(const char *store, const char *id)
{
    const LogSummary summary = log_summarize(store, id);
    return summary.mode[0] ? is_one_of(summary.mode, "audit arm")
                           : !history_holds_lost_data(store, id);
}

void prune_store_in_passing(const char *store)
{
    AUTO_LIST StringList ids = {0};
    Error ignored;
    if (store_list_runs(store, &ids, &ignored) < 0 || ids.count < RUNS_ALWAYS_KEPT + SMALLEST_BATCH)
        return;
    AUTO_LIST StringList surplus = {0};
    for (size_t i = 0; i + RUNS_ALWAYS_KEPT < ids.count; i++)
        if (!store_run_is_held(store, ids.items[i]) && is_audit_or_arm(store, ids.items[i]))
            list_add(&surplus, ids.items[i]);
    if (surplus.count < SMALLEST_BATCH)
        return;
    for (size_t i = 0; i < surplus.count; i++)
        remove_run(store, surplus.items[i]);
    left_files_prune(store);
    history_sweep(store, &(Sweep){0}, &ignored);
}
