#include "report/replay.h"

#include "base/pathname.h"

void attempts_load(Run *run, const char *top, Attempts *ret_attempts)
{
    *ret_attempts = (Attempts){.mode = copy_text(run->head.mode ? run->head.mode : "unknown")};
    Map wanted = {0};
    FOR_EACH_ESCAPE (effect, run) {
        const char *const path = target_path(effect->target);
        if (!path || !path_below(path, top))
            continue;
        APPEND_COPY(ret_attempts->effects, effect_schema, effect);
        map_put(&wanted, NUMBER_KEY(effect->command), NULL);
    }
    FOR_EACH (CommandRecord, command, run)
        if (map_contains(&wanted, NUMBER_KEY(command->id)))
            APPEND_COPY(ret_attempts->commands, command_schema, command);
    map_free(&wanted, NULL);
}

const StringList *attempt_argv(const Attempts *attempts, const EffectRecord *effect)
{
    static const StringList none;
    for (size_t i = 0; i < attempts->commands.count; i++)
        if (attempts->commands.items[i].id == effect->command)
            return &attempts->commands.items[i].argv;
    return &none;
}

void attempts_free(Attempts *attempts)
{
    FREE_ARRAY(attempts->effects, effect_schema);
    FREE_ARRAY(attempts->commands, command_schema);
    replace_text(&attempts->mode, NULL);
}
