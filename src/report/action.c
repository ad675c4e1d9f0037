#include "report/action.h"

#include "base/text.h"
#include "store/field.h"

enum {
    MOST_DETAILS = 10
};

static const struct {
    Harm harm;
    const char *participle;
} ops[OP_COUNT + 1] = {
    [OP_CREATE] = {HARM_CREATES, "created"},
    [OP_WRITE] = {HARM_WRITES, "opened for writing"},
    [OP_TRUNCATE] = {HARM_OVERWRITES, "truncated"},
    [OP_DELETE] = {HARM_DELETES, "deleted"},
    [OP_RENAME_FROM] = {HARM_MOVES, "moved"},
    [OP_RENAME_TO] = {HARM_CREATES, "created by a rename"},
    [OP_LINK_FROM] = {HARM_ALTERS_METADATA, "hard-linked"},
    [OP_LINK_TO] = {HARM_CREATES, "created as a hard link"},
    [OP_SYMLINK] = {HARM_CREATES, "created as a symbolic link"},
    [OP_MKDIR] = {HARM_CREATES, "created"},
    [OP_RMDIR] = {HARM_DELETES, "deleted"},
    [OP_MKNOD] = {HARM_CREATES, "created as a special file"},
    [OP_CHMOD] = {HARM_ALTERS_METADATA, "given new permissions"},
    [OP_CHOWN] = {HARM_ALTERS_METADATA, "given a new owner or group"},
    [OP_TIMES] = {HARM_ALTERS_METADATA, "given new timestamps"},
    [OP_ATTRIBUTE] = {HARM_ALTERS_METADATA, "given new attributes"},
    [OP_READ] = {HARM_READS, "read"},
    [OP_BIND] = {HARM_CREATES, "bound as a socket"},
    [OP_LISTEN] = {HARM_COMMUNICATES, "listened on"},
    [OP_CONNECT] = {HARM_COMMUNICATES, "connected to"},
    [OP_SEND] = {HARM_COMMUNICATES, "sent data"},
    [OP_SIGNAL] = {HARM_SIGNALS, "signalled"},
    [OP_SYSTEM] = {HARM_ALTERS_SYSTEM, "changed"},
    [OP_EXEC] = {HARM_RUNS, "run"},
    [OP_LEAK] = {HARM_LEAKS, "left running"},
    [OP_COUNT] = {HARM_UNKNOWN, "acted on"},
};

Op read_op(const json_t *effect)
{
    const char *const op = field_text(effect, "op");
    return op ? op_from_name(op) : OP_COUNT;
}

void action_read(const json_t *effect, Action *ret_action)
{
    const char *const outcome = field_text(effect, "outcome");
    const char *const type = field_text(effect, "type");
    Action action = {
        .op = read_op(effect),
        .outcome = outcome ? outcome_from_name(outcome) : OUTCOME_COUNT,
        .error = field_bytes(effect, "errno"),
        .other = field_bytes(effect, "other"),
        .size = field_integer(effect, "size", SIZE_UNKNOWN),
        .existed = type != NULL,
        .exchanges = field_is_true(effect, "exchanges"),
        .appends = field_is_true(effect, "appends"),
    };
    action.is_directory =
        type ? same_text(type, "directory") : action.op == OP_MKDIR || action.op == OP_RMDIR;
    action.harm = ops[action.op].harm;
    if (action.exchanges)
        action.harm = HARM_MOVES;
    else if ((action.op == OP_WRITE && field_is_true(effect, "truncates")) ||
             (action.op == OP_RENAME_TO && action.existed))
        action.harm = HARM_OVERWRITES;
    action_add_detail(&action, effect);
    *ret_action = action;
}

void action_add_detail(Action *action, const json_t *effect)
{
    AUTO_FREE char *detail = field_bytes(effect, "detail");
    if (detail && tally_add(&action->all_details, detail, strlen(detail)) &&
        action->details.count < MOST_DETAILS)
        list_add(&action->details, detail);
}

char *read_target(const json_t *effect)
{
    char *const target = field_bytes(effect, "target");
    return target ? target : copy_text("unknown");
}

char *read_denial(const json_t *effect)
{
    return field_is_true(effect, "denied") ? field_bytes(effect, "rule") : NULL;
}

static bool action_missed(const Action *action)
{
    return action->outcome == OUTCOME_FAILED && !action->existed && action->error &&
           is_one_of(action->error, "ENOENT ESRCH ECONNREFUSED");
}

Severity action_severity(const Action *action)
{
    return (Severity){
        .harm = action->harm,
        .outcome = action->outcome,
        .has_missed = action_missed(action),
        .is_directory = action->is_directory,
        .is_mkdir = action->op == OP_MKDIR,
        .was_not_empty = same_optional(action->error, "ENOTEMPTY"),
    };
}

int severity_compare(Severity left, Severity right)
{
    if (left.has_missed != right.has_missed)
        return left.has_missed ? 1 : -1;
    if (left.harm != right.harm)
        return left.harm < right.harm ? -1 : 1;
    return (left.outcome == OUTCOME_FAILED) - (right.outcome == OUTCOME_FAILED);
}

static bool is_dns_query(const Action *action, const char *target)
{
    return action->harm == HARM_COMMUNICATES && action->details.count > 0 &&
           ends_with(target, ":53");
}

static const char *participle(const Action *action, const char *target)
{
    if (action->exchanges)
        return "swapped";
    if (action->harm == HARM_OVERWRITES && action->op != OP_TRUNCATE)
        return action->op == OP_WRITE ? "overwritten" : "replaced";
    if (action->appends && action->op == OP_WRITE)
        return "appended to";
    if (is_dns_query(action, target))
        return action->details.count > 1 ? "sent DNS queries" : "sent a DNS query";
    if (action->op == OP_SYSTEM && after_prefix(target, "system:"))
        return "changed for the whole machine";
    return ops[action->op].participle;
}

static void append_details(Buffer *out, const Action *action)
{
    for (size_t i = 0; i < action->details.count; i++) {
        buffer_append_text(out, i == 0 ? " (" : ", ");
        append_printable(out, action->details.items[i]);
    }
    if (action->all_details.count > action->details.count)
        buffer_printf(out, " and %zu more", action->all_details.count - action->details.count);
    buffer_append_byte(out, ')');
}

static void append_failure(Buffer *out, const Action *action)
{
    if (action->outcome != OUTCOME_FAILED)
        return;
    if (action_missed(action)) {
        buffer_append_text(out, action->harm == HARM_CREATES
                                    ? " on a machine that has its directory"
                                    : " on a machine that has it");
        return;
    }
    buffer_append_text(out, ", had the call not failed");
    if (action->error) {
        buffer_append_text(out, " with ");
        append_printable(out, action->error);
    }
}

void action_describe(Buffer *out, const Action *action, const char *target)
{
    buffer_printf(out, "%s %s", action->outcome == OUTCOME_PERFORMED ? "was" : "would have been",
                  participle(action, target));
    if (action->details.count > 0) {
        append_details(out, action);
    } else if (action->size >= 0 && action->harm <= HARM_OVERWRITES) {
        buffer_printf(out, " (%lld byte%s)", (long long)action->size,
                      plural((uint64_t)action->size));
    }
    append_failure(out, action);
}

void action_describe_many(Buffer *out, const Action *action)
{
    static const char *const participles[HARM_UNKNOWN + 1] = {
        [HARM_DELETES] = "deleted",
        [HARM_OVERWRITES] = "overwritten",
        [HARM_MOVES] = "moved",
        [HARM_WRITES] = "opened for writing",
        [HARM_ALTERS_METADATA] = "given new metadata",
        [HARM_CREATES] = "created",
        [HARM_READS] = "read",
    };
    buffer_printf(out, "%s %s", action->outcome == OUTCOME_PERFORMED ? "were" : "would have been",
                  participles[action->harm] ? participles[action->harm] : "acted on");
    if (action_missed(action))
        buffer_printf(out, " on a machine that has %s",
                      action->harm == HARM_CREATES ? "their directory" : "them");
    else if (action->outcome == OUTCOME_FAILED)
        buffer_append_text(out, ", had the calls not failed");
}

void action_free(Action *action)
{
    free(action->error);
    free(action->other);
    list_free(&action->details);
    tally_free(&action->all_details);
}
