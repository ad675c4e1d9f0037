#include "report/store_check.h"

#include "base/printable.h"
#include "base/text.h"
#include "store/log.h"
#include "store/objects.h"
#include "store/retention.h"
#include "store/store.h"
#include "store/timeline.h"

#include <errno.h>

typedef struct {
    const char *store;
    FILE *out;
    Objects *objects; /* NULL if they cannot be opened */
    Map sound;        /* the digests that have been checked, since many versions share one */
    size_t fault_count;
} StoreCheck;

/* It takes the text over. */
static void print_line(const StoreCheck *check, const char *id, char *text)
{
    AUTO_FREE char *printable = printable_copy(text);
    fprintf(check->out, "  run %s: %s\n", id, printable);
    free(text);
}

static void print_fault(StoreCheck *check, const char *id, char *text)
{
    print_line(check, id, text);
    check->fault_count++;
}

static int check_state(StoreCheck *check, const State *state)
{
    const Digest digests[] = {state->content, state->attributes};
    const Key key = {digests, sizeof digests};
    if (map_contains(&check->sound, key))
        return 0;
    const int result = check->objects ? objects_check_state(check->objects, state) : -ENOENT;
    if (result == 0)
        map_put(&check->sound, key, NULL);
    return result;
}

static void check_timeline(StoreCheck *check, const char *id, const Timeline *timeline,
                           bool is_real)
{
    for (size_t i = 0; i < timeline->count; i++) {
        const State *const state = &timeline->versions[i].state;
        const int result = state->is_saved ? check_state(check, state) : 0;
        if (result < 0 && i == 0 && is_real)
            print_fault(check, id,
                        format_text("%s can no longer be restored: its copy %s", timeline->path,
                                    objects_fault(result)));
        else if (result < 0)
            print_fault(check, id,
                        format_text("the copy of version %zu of %s %s", i, timeline->path,
                                    objects_fault(result)));
    }
}

static void check_run(StoreCheck *check, const char *id)
{
    AUTO_HISTORY History history = {0};

    Error fault;
    if (log_is_being_written(check->store, id))
        return;
    if (history_load(check->store, id, NULL, &history, &fault) < 0)
        print_fault(check, id, copy_text(fault.message));
    else if (history.damage)
        print_fault(
            check, id,
            format_text("%s; what the lost part told of cannot be restored", history.damage));
    else if (history_is_incomplete(check->store, id) && !history.mode)
        print_fault(check, id,
                    copy_text("its log is empty or missing, so none of its files can be restored"));
    else if (history_is_incomplete(check->store, id))
        print_line(check, id,
                   copy_text("it was killed; what it had saved by then can be restored"));
    for (size_t i = 0; i < history.count; i++)
        check_timeline(check, id, history.timelines[i], !same_optional(history.mode, "arm"));
}

int print_store_check(const char *store, FILE *out, Error *error)
{
    AUTO_LIST StringList ids = {0};
    if (store_list_runs(store, &ids, error) < 0)
        return -1;
    StoreCheck check = {.store = store, .out = out};
    AUTO_FREE char *name = printable_copy(store);
    fprintf(out, "\nThe store %s:\n", name);
    if (ids.count > 0)
        objects_open(store, &check.objects);
    for (size_t i = 0; i < ids.count; i++)
        check_run(&check, ids.items[i]);
    fprintf(out, "  %zu run%s checked, with %zu fault%s\n", ids.count, plural(ids.count),
            check.fault_count, plural(check.fault_count));
    objects_close(&check.objects);
    map_free(&check.sound, NULL);
    return check.fault_count > 0;
}
