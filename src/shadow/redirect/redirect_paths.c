/* Pointing a call's path arguments at the files that the run takes them for. */
#include "shadow/redirect/redirect.h"

#include "syscall/call.h"
#include "syscall/decode.h"
#include "syscall/table.h"

#include <limits.h>
#include <linux/openat2.h>
#include <unistd.h>

char *real_path_of(const Redirect *redirect, const PathUse *use)
{
    if (!use->path || !use->is_in_view)
        return use->is_diverted ? copy_optional(use->last_link) : NULL;
    const View *const view = &redirect->upper.view;
    AUTO_FREE char *real = view->locate(view, use->path);
    if (!use->is_diverted && same_text(real, use->path))
        return NULL;
    const bool is_directory_itself = use->ending == ENDS_IN_DOT || use->ending == ENDS_IN_DOT_DOT;
    return format_text("%s%s", real,
                       use->ending == ENDS_IN_SLASH ? "/"
                       : is_directory_itself        ? "/."
                                                    : "");
}

/* A name is removed or replaced in our tree even while it only stands for the host's file. */
static char *real_path_for(const Redirect *redirect, const Call *call, size_t index)
{
    const PathUse *const use = &call->uses[index];
    const Effect *const effect = index < call->effect_count ? &call->effects[index] : NULL;
    const bool is_change = effect && effect->op != OP_READ && effect->owner != OWNER_RUN &&
                           use->is_in_view && redirect_covers(redirect, use->path);
    if (!is_change || !call->is_shadowed)
        return real_path_of(redirect, use);
    AUTO_FREE char *real = upper_path(&redirect->upper, use->path);
    return format_text("%s%s", real,
                       use->ending == ENDS_IN_SLASH  ? "/"
                       : use->ending == ENDS_IN_NAME ? ""
                                                     : "/.");
}

/* A nameless file must be made in our tree, to be linked in there later. */
static bool prepare_nameless_file(Redirect *redirect, Call *call)
{
    const PathUse *const use = &call->uses[0];
    if (use->error || !use->path)
        return true;
    int result = use->is_in_view && redirect_covers(redirect, use->path) ? 0 : -EOPNOTSUPP;
    if (result == 0 && upper_shows_host(&redirect->upper, use->path)) {
        AUTO_FREE char *inside = format_text("%s/.", use->path);
        result = or_errno(faccessat(AT_FDCWD, inside, W_OK, AT_EACCESS));
    }
    if (result == 0)
        result = upper_fill(&redirect->upper, use->path);
    if (result < 0)
        call_answer(call, result);
    return result == 0;
}

/* Where there is no chmod or chown, their "at" forms serve. */
static Operand turn_into_at_call(Call *call, const Syscall *twin)
{
    rewrite_number(call, twin->numbers[call->raw.abi]);
    rewrite_argument(call, ARG(0), (uint64_t)AT_FDCWD);
    rewrite_argument(call, ARG(2), call_word(call, ARG(1)));
    rewrite_argument(call, ARG(3), call_word(call, ARG(2)));
    rewrite_argument(call, ARG(4), 0);
    return twin->path;
}

/*
 * fchmod becomes chmod, and so on: the descriptor may still be the host's file.
 * Returns where the path goes, or 0 if the call stays as it is.
 */
static Operand turn_into_path_call(Call *call)
{
    const Syscall *const row = call->syscall;
    if (row->op == OP_TRUNCATE)
        return 0; /* these need a descriptor that was opened for writing, and so is ours */
    const Syscall *const twin = row->by_path ? syscall_by_name(row->by_path) : NULL;
    if (!twin) {
        refuse_to_imitate(call, "its descriptor still leads to the host's file");
        return 0;
    }
    if (twin->numbers[call->raw.abi] == NO_NUMBER)
        return turn_into_at_call(call, syscall_by_name(twin->successor));
    rewrite_number(call, twin->numbers[call->raw.abi]);
    return twin->path;
}

static bool is_host_descriptor(const Redirect *redirect, const Call *call)
{
    AUTO_FREE char *held = NULL;
    const ProcPath link = proc_descriptor_path(call->tracee.tid, call_int(call, call->syscall->at));
    return read_link_at(AT_FDCWD, link.text, &held) < 0 ||
           view_apparent_path(&redirect->upper.view, held) == held;
}

static void redirect_use(Redirect *redirect, Call *call, size_t index)
{
    const Syscall *const row = call->syscall;
    const PathUse *const use = &call->uses[index];
    const Operand at = index == 0 ? row->at : row->new_at;
    const Operand own_path = index == 0 ? row->path : row->new_path;
    if (use->is_unreachable && use->is_diverted) {
        call_answer(call, -use->error);
        return;
    }
    if (use->is_descriptor &&
        (!call->is_shadowed || !use->is_in_view || !is_host_descriptor(redirect, call)))
        return;
    AUTO_FREE char *real = real_path_for(redirect, call, index);
    if (!real)
        return;
    const Operand path = own_path ? own_path : turn_into_path_call(call);
    if (!path)
        return;
    replace_text(&real, shortcut_to(&redirect->upper.shortcuts, real, PATH_MAX));
    if (strlen(real) >= PATH_MAX) {
        refuse_to_imitate(call, "the path is too long for the private tree");
        return;
    }
    if (own_path && at)
        rewrite_argument(call, at, (uint64_t)AT_FDCWD);
    rewrite_argument(call, path, rewrite_place(call, real, strlen(real) + 1));
    /* The restrictions were honoured in our own lookup, and would refuse its result. */
    struct open_how how;
    if (row->layout == LAYOUT_OPEN_HOW &&
        call_read(call, call_word(call, ARG(2)), &how, sizeof how)) {
        how.resolve = 0;
        rewrite_argument(call, ARG(2), rewrite_place(call, &how, sizeof how));
        rewrite_argument(call, ARG(3), sizeof how);
    }
}

void redirect_paths(Redirect *redirect, Call *call)
{
    if (call->use_count > 0 && call->opens_nameless_file && !prepare_nameless_file(redirect, call))
        return;
    for (size_t i = 0; i < call->use_count && i < 2 && call->kind == CALL_PLAIN; i++)
        redirect_use(redirect, call, i);
}
