#include "base/text.h"
#include "cli/commands.h"
#include "runner/runner.h"

#include <stdio.h>

int command_hook(const Arguments *arguments, Error *error)
{
    const char *const wanted = arguments->operands.count == 1 ? arguments->operands.items[0] : "";
    AUTO_BUFFER Buffer names = {0};
    for (size_t i = 0; i < runner_count; i++) {
        const Runner *const runner = runners[i];
        if (same_optional(runner->name, wanted) && !runner->hook)
            return FAIL(error, STAGE_USAGE, "%s needs no hook: its tests are named as it is",
                        wanted);
        if (same_optional(runner->name, wanted)) {
            fputs(runner->hook, stdout);
            return 0;
        }
        if (runner->hook)
            buffer_printf(&names, "%s%s", names.length ? ", " : "", runner->name);
    }
    if (*wanted)
        return FAIL(error, STAGE_USAGE, "there is no hook for '%s'; there are hooks for %s", wanted,
                    buffer_text(&names));
    return FAIL(error, STAGE_USAGE, "hook takes one runner: %s", buffer_text(&names));
}
