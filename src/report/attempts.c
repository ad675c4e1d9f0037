#include "report/attempts.h"

#include "base/pathname.h"
#include "base/text.h"
#include "model/effect.h"
#include "store/field.h"
#include "store/reader.h"

typedef struct {
    const char *path;
    Attempts *attempts;
} AttemptSearch;

static char *copy_keyword(const json_t *object, const char *key)
{
    const char *const text = field_text(object, key);
    return copy_text(text ? text : "unknown");
}

/* It stays empty until the commands are read. */
static const StringList *argv_for(Attempts *attempts, int64_t command)
{
    if (!map_contains(&attempts->commands, NUMBER_KEY(command)))
        map_put(&attempts->commands, NUMBER_KEY(command), NEW(StringList));
    return map_get(&attempts->commands, NUMBER_KEY(command));
}

static void take_effect(const json_t *effect, void *context)
{
    const AttemptSearch *const search = context;
    Attempts *const attempts = search->attempts;
    AUTO_FREE char *target = field_bytes(effect, "target");
    if (!target || !field_is_true(effect, "escape"))
        return;
    const char *const path = target_path(target);
    if (!path || !path_below(path, search->path))
        return;
    const Attempt attempt = {
        .target = copy_text(path),
        .op = copy_keyword(effect, "op"),
        .syscall = copy_keyword(effect, "syscall"),
        .outcome = copy_keyword(effect, "outcome"),
        .test = field_bytes(effect, "test"),
        .count = field_integer(effect, "count", 1),
        .argv = argv_for(attempts, field_integer(effect, "command", 0)),
    };
    APPEND(attempts->items, attempts->count, attempt);
}

static void take_command(const json_t *command, void *context)
{
    const Attempts *const attempts = context;
    StringList *const argv =
        map_get(&attempts->commands, NUMBER_KEY(field_integer(command, "id", -1)));
    if (argv && argv->count == 0)
        field_list(command, "argv", argv);
}

int attempts_load(int fd, const char *name, const char *path, Attempts *attempts, Error *error)
{
    AUTO_INVENTORY Inventory inventory = {0};
    if (inventory_open(fd, name, &inventory, error) < 0 ||
        inventory_visit(&inventory, SECTION_EFFECTS, take_effect, &(AttemptSearch){path, attempts},
                        error) < 0)
        return -1;
    attempts->mode = copy_keyword(inventory.head, "mode");
    return attempts->count > 0
               ? inventory_visit(&inventory, SECTION_COMMANDS, take_command, attempts, error)
               : 0;
}

void attempts_free(Attempts *attempts)
{
    for (size_t i = 0; i < attempts->count; i++) {
        const Attempt *const attempt = &attempts->items[i];
        free(attempt->target);
        free(attempt->op);
        free(attempt->syscall);
        free(attempt->outcome);
        free(attempt->test);
    }
    free(attempts->items);
    free(attempts->mode);
    map_free(&attempts->commands, list_destroy);
    *attempts = (Attempts){0};
}
