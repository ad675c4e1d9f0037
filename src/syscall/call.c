#include "syscall/call.h"

Call *call_new(RunResources *resources, const Tracee *tracee, const Syscall *syscall)
{
    Call *const call = NEW(Call);
    call->resources = resources;
    call->tracee = *tracee;
    call->syscall = syscall;
    call->descriptor_to_intercept = INTERCEPT_NOTHING;
    return call;
}

int call_predicted_error(const Call *call)
{
    return call->refusal || !call->predict ? call->refusal : call->predict(call);
}

bool call_needs_only_writable_mount(const Call *call)
{
    Call supposed = *call;
    supposed.supposes_writable_mounts = true;
    return call_predicted_error(&supposed) == 0;
}

void exec_request_free(ExecRequest *request)
{
    replace_text(&request->path, NULL);
    list_free(&request->argv);
    list_free(&request->environment);
}

void call_free(Call *call)
{
    if (!call)
        return;
    if (call->makes_ipc_object)
        free(map_remove(&call->resources->ipc_underway, NUMBER_KEY((uintptr_t)call)));
    for (size_t i = 0; i < call->effect_count; i++)
        effect_free(&call->effects[i]);
    for (size_t i = 0; i < call->use_count; i++) {
        free(call->uses[i].path);
        free(call->uses[i].last_link);
    }
    free(call->uses);
    buffer_free(&call->rewrite.image);
    free(call->rewrite.fresh_path);
    free(call->amend_path);
    free(call->effects);
    free(call->gap_detail);
    free(call->marker);
    free(call->notice.path);
    exec_request_free(&call->exec);
    free(call->group.own.pids);
    free(call->group.outside.pids);
    free(call);
}

static RawCall *rewritten(Call *call)
{
    Rewrite *const rewrite = &call->rewrite;
    if (!rewrite->is_wanted)
        rewrite->raw = call->raw;
    rewrite->is_wanted = true;
    return &rewrite->raw;
}

uint64_t rewrite_place(Call *call, const void *bytes, size_t size)
{
    Buffer *const image = &call->rewrite.image;
    while (image->length % sizeof(uint64_t) != 0)
        buffer_append_byte(image, '\0');
    const uint64_t address = call->rewrite.scratch + image->length;
    buffer_append(image, bytes, size);
    return address;
}

void rewrite_argument(Call *call, Operand operand, uint64_t value)
{
    rewritten(call)->arguments[operand - 1] = value;
}

void rewrite_number(Call *call, long number)
{
    rewritten(call)->number = number;
}

void rewrite_descriptor(Call *call, int fd, char *path)
{
    call->rewrite.stale_descriptor = fd;
    replace_text(&call->rewrite.fresh_path, path);
}

bool call_can_wait(const Call *call)
{
    return call->syscall->decode && !call->is_abandoned;
}
