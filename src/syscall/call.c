#include "syscall/call.h"

#include "syscall/decode.h"
#include "syscall/views.h"

static Call *call_new(Holdings *holdings, const Tracee *tracee, const Syscall *syscall)
{
    Call *const call = NEW(Call);
    call->holdings = holdings;
    call->tracee = *tracee;
    call->syscall = syscall;
    call->descriptor_to_watch = WATCH_NOTHING;
    return call;
}

Call *call_decode(Holdings *holdings, const Tracee *tracee, const RawCall *raw)
{
    Call *const call = call_new(holdings, tracee, syscall_by_number(raw->abi, raw->number));
    call->raw = *raw;
    if (!call->syscall && (holdings->lens || holdings->decodes_reads))
        call->syscall = view_by_number(raw->abi, raw->number);
    if (call->syscall)
        call->syscall->decode(call);
    else
        decode_unknown(call);
    return call;
}

Call *call_decode_core_dump(Holdings *holdings, const Tracee *tracee)
{
    static const Syscall core_dump = {.name = "coredump"};
    Call *const call = call_new(holdings, tracee, &core_dump);
    decode_core_dump(call);
    return call;
}

int call_forecast(const Call *call)
{
    return call->refusal || !call->forecast ? call->refusal : call->forecast(call);
}

bool call_needs_only_writable_mount(const Call *call)
{
    Call supposed = *call;
    supposed.supposes_writable_mounts = true;
    return call_forecast(&supposed) == 0;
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
    exec_request_free(&call->exec);
    free(call->group.own.pids);
    free(call->group.outside.pids);
    free(call);
}
