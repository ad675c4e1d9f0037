#include "base/text.h"
#include "cli/commands.h"
#include "naming/source.h"

#include <stdio.h>

int command_hook(const Arguments *arguments, Error *error)
{
    const char *const wanted = arguments->operands.count == 1 ? arguments->operands.items[0] : "";
    AUTO_BUFFER Buffer runners = {0};
    for (size_t i = 0; i < source_count; i++) {
        const Source *const source = sources[i];
        if (same_text(source->runner, wanted) && !source->hook)
            return FAIL(error, STAGE_USAGE, "%s needs no hook: its tests are named as it is",
                        wanted);
        if (same_text(source->runner, wanted)) {
            fputs(source->hook, stdout);
            return 0;
        }
        if (source->hook)
            buffer_printf(&runners, "%s%s", runners.length ? ", " : "", source->runner);
    }
    if (*wanted)
        return FAIL(error, STAGE_USAGE, "there is no hook for '%s'; there are hooks for %s", wanted,
                    buffer_text(&runners));
    return FAIL(error, STAGE_USAGE, "hook takes one runner: %s", buffer_text(&runners));
}
