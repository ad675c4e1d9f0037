#include "shadow/overlay/repair.h"

#include "base/file.h"
#include "base/text.h"
#include "shadow/overlay/copy_up.h"
#include "shadow/overlay/move.h"
#include "shadow/overlay/rejoin.h"
#include "shadow/overlay/stand_in.h"
#include "shadow/owners.h"

Admission overlay_prepare(Shadow *shadow, const Call *call)
{
    Overlay *const overlay = (Overlay *)shadow;
    const char *difference = NULL;
    for (size_t i = 0; overlay->user_namespace >= 0 && !difference && i < call->effect_count; i++)
        if (call->effects[i].kind == TARGET_FILE)
            difference = rejoin_before(overlay, &call->effects[i]);
    const Admission copy = copy_up_past_limit(overlay, call);
    return copy.refusal ? copy : (Admission){.difference = difference};
}

static bool add_stand_ins(Overlay *overlay, Call *call)
{
    bool has_added = false;
    for (size_t i = 0; i < call->effect_count; i++)
        close_descriptor(&call->effects[i].place.directory); /* it pins the old lookups */
    for (size_t i = 0; i < call->effect_count; i++) {
        const char *const path = call->effects[i].place.path;
        if (path && stand_in_make(overlay, path))
            has_added = overlay_forget_lookups(overlay, path);
    }
    return has_added;
}

static const char in_the_way[] = "a mount point of the shadow's is in the way";

/* Whether the host has no reason to say EBUSY. */
static bool is_busy_only_here(const Call *call)
{
    for (size_t i = 0; i < call->effect_count; i++)
        if (call->effects[i].place.presence == PLACE_OCCUPIED &&
            call->effects[i].place.is_mount_root)
            return false;
    return call_predicted_error(call) == 0;
}

static ShadowedResult mend_cross_device(Overlay *overlay, const Call *call)
{
    const Effect *const from = &call->effects[0];
    const int refusal = call_predicted_error(call);
    if (refusal)
        return (ShadowedResult){.result = -refusal};
    if (from->op == OP_LINK_FROM)
        return (ShadowedResult){
            .result = -EXDEV,
            .difference =
                "a hard link between two of its mounts failed, which are one on the host"};
    const Move move = {from->place.path, call->effects[1].place.path, from->exchanges};
    rejoin_below(overlay, move.from);
    if (move.exchanges)
        rejoin_below(overlay, move.to);
    for (size_t i = 0; overlay->user_namespace >= 0 && i <= move.exchanges; i++)
        owners_note_tree(&overlay->owners, &overlay->shadow.view, &call->effects[i].place);
    const int result =
        same_text(move.from, move.to) ? 0 : overlay_run_inside(overlay, move_by_hand, &move);
    if (result == -EBUSY)
        return (ShadowedResult){.result = result, .difference = in_the_way};
    return (ShadowedResult){
        .result = result,
        .has_moved_by_copy = result == 0,
        .difference = result < 0 ? "a rename that had to be done by hand failed midway" : NULL};
}

static ShadowedResult repair(Overlay *overlay, Call *call, long result)
{
    const Op op = call->effects[0].op;
    if (result == -EXDEV && op_starts_pair(op))
        return mend_cross_device(overlay, call);
    if (is_full(result))
        return (ShadowedResult){.result = result, .difference = full_disk};
    if (overlay->user_namespace < 0)
        return (ShadowedResult){.result = result};
    if (result == -EBUSY && is_busy_only_here(call))
        return (ShadowedResult){.result = result, .difference = in_the_way};
    if (result == 0 && op == OP_LINK_FROM)
        rejoin_after_link(overlay, &call->effects[0].place);
    if (result == -EOVERFLOW && add_stand_ins(overlay, call))
        return (ShadowedResult){.is_to_repeat = true};
    if (result == -EOVERFLOW)
        return (ShadowedResult){
            .result = result,
            .difference = "it, or a directory above it, is in use and has another owner or group"};
    /* Any other id is invalid in the namespace; on the host it is merely not ours to give. */
    return (ShadowedResult){.result = result == -EINVAL && op == OP_CHOWN ? -EPERM : result};
}

ShadowedResult overlay_repair(Shadow *shadow, Call *call, long result)
{
    Overlay *const overlay = (Overlay *)shadow;
    const ShadowedResult shadowed = repair(overlay, call, result);
    if (shadowed.result == 0 && !shadowed.is_to_repeat)
        owners_follow(&overlay->owners, call);
    return shadowed;
}
