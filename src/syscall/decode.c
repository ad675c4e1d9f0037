#include "syscall/decode.h"

#include "tracee/memory.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

void call_answer(Call *call, long result)
{
    call->kind = CALL_ANSWERED;
    call->answer = result;
}

void call_refuse_as_gap(Call *call, GapKind gap, int error, const char *format, ...)
{
    char detail[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    call->kind = CALL_UNSEEN;
    call->answer = -error;
    call->gap = gap;
    replace_text(&call->gap_detail, copy_text(detail));
}

/* A process that is being killed loses its memory and its files before we hear of it. */
static bool is_dying(const Call *call)
{
    struct stat info;
    return stat(proc_path(call->tracee.tid, "root").text, &info) < 0 && errno != EACCES &&
           errno != EPERM;
}

static void refuse_as_gap(Call *call, GapKind gap, const char *what, int result)
{
    if (result == -ESRCH || is_dying(call))
        call_answer(call, -ESRCH);
    else
        call_refuse_as_gap(call, gap, EACCES, "%s was refused because %s: %s", call->syscall->name,
                           what, strerror(-result));
}

bool call_check_read(Call *call, int result)
{
    if (result == -EFAULT || result == -ENAMETOOLONG || result == -E2BIG)
        call_answer(call, result);
    else if (result < 0)
        refuse_as_gap(call, GAP_UNREADABLE_PROCESS, "the process cannot be inspected", result);
    return result >= 0;
}

bool call_read(Call *call, uint64_t address, void *bytes, size_t size)
{
    return call_check_read(call, memory_read(call->tracee.tid, address, bytes, size));
}

bool call_read_words(Call *call, uint64_t address, uint64_t *words, size_t count)
{
    return call_check_read(
        call, memory_read_words(call->tracee.tid, call->raw.abi, address, words, count));
}

char *call_read_path(Call *call, uint64_t address)
{
    char *path = NULL;
    call_check_read(call, memory_read_string(call->tracee.tid, address, PATH_MAX, &path));
    if (!path || !after_prefix(path, TRIP_PATH) || call->effect_count > 0)
        return path;
    call_answer(call, -ENOTDIR);
    call->kind = CALL_TRIP;
    call->marker = copy_text(path + strlen(TRIP_PATH));
    free(path);
    return NULL;
}

bool call_resolve(Call *call, const Lookup *lookup, Place *ret_place)
{
    Lookup full = *lookup;
    full.lists_links = call->resources->decodes_reads;
    const int result = resources_resolve(call->resources, &call->tracee, full, ret_place);
    if (result == 0 && call->resources->redirection) {
        const PathUse use = {
            copy_optional(ret_place->path),
            copy_optional(ret_place->last_link),
            ret_place->error,
            ret_place->ending,
            ret_place->presence == PLACE_UNREACHABLE,
            lookup->path == NULL,
            ret_place->is_in_view,
            ret_place->is_diverted,
        };
        APPEND(call->uses, call->use_count, use);
    }
    if (result < 0)
        refuse_as_gap(call, GAP_UNRESOLVED_PATH, "its path cannot be followed", result);
    else if (!ret_place->path)
        call_answer(call, -ret_place->error);
    return result == 0 && ret_place->path;
}

Effect *call_add_effect(Call *call, Op op, TargetKind kind, char *target)
{
    Effect effect = {.op = op, .kind = kind, .place = PLACE_NOWHERE};
    effect.target = target;
    APPEND(call->effects, call->effect_count, effect);
    return &call->effects[call->effect_count - 1];
}

Effect *call_add_file_effect(Call *call, Op op, Place *place, const char *as_written)
{
    Effect *const effect = call_add_effect(call, op, TARGET_FILE, copy_text(place->path));
    effect->as_written = copy_optional(as_written);
    effect->owner = file_owner(call->resources, &call->tracee, place);
    effect->place = *place;
    *place = PLACE_NOWHERE;
    return effect;
}

Effect *call_add_system_effect(Call *call, const char *name, Namespace confined_by)
{
    Effect *const effect =
        call_add_effect(call, OP_SYSTEM, TARGET_SYSTEM, format_text("system:%s", name));
    if (resources_confine(call->resources, call->tracee.tid, confined_by))
        effect->owner = OWNER_RUN;
    return effect;
}

bool call_has_capability(const Call *call, int capability)
{
    ProcStatus status;
    if (proc_status(call->tracee.tid, &status) < 0)
        return true; /* in doubt, the call could do harm */
    return (status.capabilities >> capability & 1) &&
           !resources_confine(call->resources, call->tracee.tid, NAMESPACE_USER);
}

void call_add_privileged_effect(Call *call, const char *name, int capability, Namespace confined_by)
{
    if (call_add_system_effect(call, name, confined_by)->owner != OWNER_RUN && capability &&
        !call_has_capability(call, capability))
        call->refusal = EPERM;
}

void call_redecode(Call *call, const char *name, const uint64_t arguments[ARGUMENT_COUNT])
{
    call->multiplexed = name;
    memcpy(call->raw.arguments, arguments, sizeof call->raw.arguments);
}
