/* Calls that change a file or a name. Uses the row's `op`, `last` and path operands. */
#include "syscall/decode.h"

#include "syscall/predicted_error.h"

#include <stdio.h>

typedef struct {
    Operand at, path;
    LastComponent last;
    bool may_be_descriptor; /* an empty or null path means the descriptor itself */
} PathOperand;

static Effect *add_path_effect(Call *call, Op op, PathOperand operand)
{
    Lookup lookup = {.directory = operand.at ? call_int(call, operand.at) : AT_FDCWD,
                     .last = operand.last};
    const uint64_t address = call_word(call, operand.path);
    AUTO_FREE char *path = NULL;
    if (operand.path && (address != 0 || !operand.may_be_descriptor)) {
        path = call_read_path(call, address);
        if (!path)
            return NULL;
        lookup.path = *path == '\0' && operand.may_be_descriptor ? NULL : path;
    } else if (!operand.path && lookup.directory < 0) {
        call_answer(call, -EBADF);
        return NULL;
    }
    AUTO_PLACE Place place = PLACE_NOWHERE;
    return call_resolve(call, &lookup, &place) ? call_add_file_effect(call, op, &place, lookup.path)
                                               : NULL;
}

static Effect *add_entry_effect(Call *call, Op op, Operand at, Operand path)
{
    return add_path_effect(call, op, (PathOperand){at, path, LAST_ENTRY, false});
}

static void drop_last_effect(Call *call)
{
    effect_free(&call->effects[--call->effect_count]);
}

/* `subject` is the new length, the times, or the name of an extended attribute. */
void decode_attribute(Call *call)
{
    const Syscall *const row = call->syscall;
    const int flags = call_int(call, row->flags);
    const bool has_null_path = row->op == OP_TIMES && row->at && !call_word(call, row->path) &&
                               call_int(call, row->at) != AT_FDCWD;
    const PathOperand operand = {
        row->at,
        row->path,
        flags & AT_SYMLINK_NOFOLLOW ? LAST_KEPT : row->last,
        has_null_path || (flags & AT_EMPTY_PATH),
    };
    Effect *const effect = add_path_effect(call, row->op, operand);
    if (!effect)
        return;
    call->predict = predict_attribute;
    effect->truncates = row->op == OP_TRUNCATE;
    const bool is_nameless = effect->place.is_private && !*effect->place.name;
    const bool touches_device =
        (row->op == OP_TIMES || row->op == OP_TRUNCATE) && is_harmless_device(&effect->place.info);
    if (effect->place.presence == PLACE_OCCUPIED && (is_nameless || touches_device))
        drop_last_effect(call);
}

void decode_remove(Call *call)
{
    const Syscall *const row = call->syscall;
    const int flags = call_int(call, row->flags);
    if (flags & ~AT_REMOVEDIR) {
        call_answer(call, -EINVAL);
        return;
    }
    call->predict = predict_remove;
    add_entry_effect(call, flags ? OP_RMDIR : row->op, row->at, row->path);
}

/* For mkdir, `subject` is the mode. */
void decode_make(Call *call)
{
    const Syscall *const row = call->syscall;
    Effect *const effect = add_entry_effect(call, row->op, row->at, row->path);
    call->predict = predict_make;
    if (!effect || row->op != OP_MKDIR)
        return;
    effect->is_unique_name = (call_int(call, row->subject) & 0777) == S_IRWXU;
    /* "mkdir -p" tries every level, and the ones that cannot be made are no effect at all. */
    if (effect->place.presence != PLACE_VACANT)
        call_answer(call, -call_predicted_error(call));
}

/* The kernel looks up the old name first, so its error wins if the new one leads nowhere too. */
static bool add_new_name_effect(Call *call, Op op, int error_of_old_name)
{
    if (add_entry_effect(call, op, call->syscall->new_at, call->syscall->new_path))
        return true;
    if (call->kind == CALL_ANSWERED && error_of_old_name)
        call_answer(call, -error_of_old_name);
    return false;
}

void decode_rename(Call *call)
{
    const Syscall *const row = call->syscall;
    call->flags = (uint32_t)call_int(call, row->flags);
    call->predict = predict_rename;
    const Effect *const from = add_entry_effect(call, OP_RENAME_FROM, row->at, row->path);
    if (!from ||
        !add_new_name_effect(call, OP_RENAME_TO,
                             from->place.presence == PLACE_UNREACHABLE ? from->place.error : 0))
        return;
    call->effects[0].exchanges = call->effects[1].exchanges = call->flags & RENAME_EXCHANGE;
}

void decode_link(Call *call)
{
    const Syscall *const row = call->syscall;
    const int flags = call_int(call, row->flags);
    const PathOperand source = {row->at, row->path,
                                flags & AT_SYMLINK_FOLLOW ? LAST_FOLLOWED : LAST_KEPT,
                                flags & AT_EMPTY_PATH};
    call->predict = predict_link;
    const Effect *const from = add_path_effect(call, OP_LINK_FROM, source);
    if (from)
        add_new_name_effect(call, OP_LINK_TO, from->place.error);
}
