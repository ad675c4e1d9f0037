#include "shadow/shadow.h"

#include "base/text.h"
#include "shadow/overlay/overlay.h"
#include "shadow/redirect/redirect.h"

static const ShadowKind *const kinds[] = {&overlay_shadow, &redirect_shadow};

const char *shadow_kind_name(size_t index)
{
    return index < COUNT_OF(kinds) ? kinds[index]->name : NULL;
}

int shadow_make(const ShadowSetup *setup, Shadow **ret_shadow, Error *error)
{
    error_describe(error, STAGE_USAGE, "--shadow takes auto, overlay or redirect, not '%s'",
                   setup->kind);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!same_text(setup->kind, "auto") && !same_text(setup->kind, kinds[i]->name))
            continue;
        if (kinds[i]->make(setup, ret_shadow, error) == 0)
            return 0;
        /* The next kind must not inherit what this one had begun to take for the host. */
        const bool decodes_reads = setup->resources->decodes_reads;
        resources_free(setup->resources);
        if (resources_init(setup->resources, decodes_reads) < 0)
            break;
    }
    return -1;
}

int shadow_open(Shadow *shadow, const char *path, int flags)
{
    const int result = shadow->kind->copy_in ? shadow->kind->copy_in(shadow, path) : 0;
    return result < 0 ? result : view_open(&shadow->view, path, flags);
}
