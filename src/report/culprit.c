#include "report/culprit.h"

#include "report/own_frames.h"
#include "store/field.h"

void culprit_read(const json_t *effect, const RunDirectories *directories, Culprit *ret_culprit)
{
    *ret_culprit = (Culprit){
        .command = field_integer(effect, "command", 0),
        .test = field_bytes(effect, "test"),
        .runner = field_bytes(effect, "runner"),
        .scope = field_bytes(effect, "test_scope"),
        .phase = field_bytes(effect, "phase"),
    };
    describe_own_frames(json_object_get(effect, "stack"), directories, ret_culprit->scope,
                        &ret_culprit->frames);
}

void culprit_copy(const Culprit *culprit, Culprit *ret_copy)
{
    *ret_copy = (Culprit){
        .command = culprit->command,
        .test = copy_optional(culprit->test),
        .runner = copy_optional(culprit->runner),
        .scope = copy_optional(culprit->scope),
        .phase = copy_optional(culprit->phase),
    };
    list_add_all(&ret_copy->frames, &culprit->frames);
}

void culprit_free(Culprit *culprit)
{
    free(culprit->test);
    free(culprit->runner);
    free(culprit->scope);
    free(culprit->phase);
    list_free(&culprit->frames);
}
