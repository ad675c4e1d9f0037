#include "analysis/harm.h"

#include "base/text.h"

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

Harm harm_of(const EffectRecord *effect)
{
    if (effect->exchanges)
        return HARM_MOVES;
    if (effect->is_made_by_run)
        return HARM_CREATES;
    if ((effect->op == OP_WRITE && effect->truncates) ||
        (effect->op == OP_RENAME_TO && effect->type != TYPE_NONE))
        return HARM_OVERWRITES;
    return ops[effect->op].harm;
}

bool acts_on_directory(const EffectRecord *effect)
{
    return effect->type != TYPE_NONE ? effect->type == TYPE_DIRECTORY
                                     : effect->op == OP_MKDIR || effect->op == OP_RMDIR;
}

void details_add(Details *details, const char *detail)
{
    if (detail && tally_add(&details->all, text_key(detail)) && details->first.count < MOST_DETAILS)
        list_add(&details->first, detail);
}

void details_free(Details *details)
{
    list_free(&details->first);
    tally_free(&details->all);
}

bool has_missed(const EffectRecord *effect)
{
    return effect->outcome == OUTCOME_FAILED && effect->type == TYPE_NONE && effect->error &&
           is_one_of(effect->error, "ENOENT ESRCH ECONNREFUSED");
}

Severity severity_of(const EffectRecord *effect)
{
    return (Severity){
        .harm = harm_of(effect),
        .outcome = effect->outcome,
        .has_missed = has_missed(effect),
        .is_directory = acts_on_directory(effect),
        .is_mkdir = effect->op == OP_MKDIR,
        .was_not_empty = same_optional(effect->error, "ENOTEMPTY"),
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

static const char *participle(const EffectRecord *effect, const Details *details)
{
    if (effect->exchanges)
        return "swapped";
    if (effect->access == ACCESS_PROBE || effect->access == ACCESS_LIST)
        return effect->access == ACCESS_PROBE ? "looked at" : "listed";
    if (effect->is_made_by_run && (effect->op == OP_DELETE || effect->op == OP_RMDIR))
        return "made and removed again";
    if (effect->is_made_by_run && effect->op == OP_RENAME_FROM)
        return "made and moved";
    if (effect->is_made_by_run && effect->op != OP_LINK_FROM)
        return "made and then changed";
    if (harm_of(effect) == HARM_OVERWRITES && effect->op != OP_TRUNCATE)
        return effect->op == OP_WRITE ? "overwritten" : "replaced";
    if (effect->appends && effect->op == OP_WRITE)
        return "appended to";
    if (harm_of(effect) == HARM_COMMUNICATES && details->first.count > 0 &&
        ends_with(effect->target, ":53"))
        return details->first.count > 1 ? "sent DNS queries" : "sent a DNS query";
    if (effect->op == OP_SYSTEM && after_prefix(effect->target, "system:"))
        return "changed for the whole machine";
    return ops[effect->op].participle;
}

static void append_details(Buffer *out, const Details *details)
{
    for (size_t i = 0; i < details->first.count; i++) {
        buffer_append_text(out, i == 0 ? " (" : ", ");
        append_printable(out, details->first.items[i]);
    }
    if (details->all.count > details->first.count)
        buffer_printf(out, " and %zu more", details->all.count - details->first.count);
    buffer_append_byte(out, ')');
}

static void append_failure(Buffer *out, const EffectRecord *effect)
{
    if (effect->outcome != OUTCOME_FAILED)
        return;
    if (has_missed(effect)) {
        buffer_append_text(out, harm_of(effect) == HARM_CREATES
                                    ? " on a machine that has its directory"
                                    : " on a machine that has it");
        return;
    }
    buffer_append_text(out, ", had the call not failed");
    if (effect->error) {
        buffer_append_text(out, " with ");
        append_printable(out, effect->error);
    }
}

void describe_effect(Buffer *out, const EffectRecord *effect, const Details *details)
{
    buffer_printf(out, "%s %s", effect->outcome == OUTCOME_PERFORMED ? "was" : "would have been",
                  participle(effect, details));
    if (details->first.count > 0) {
        append_details(out, details);
    } else if (effect->size >= 0 && harm_of(effect) <= HARM_OVERWRITES) {
        buffer_printf(out, " (%lld byte%s)", (long long)effect->size,
                      plural((uint64_t)effect->size));
    }
    append_failure(out, effect);
}

void describe_like_effects(Buffer *out, const EffectRecord *effect)
{
    static const char *const participles[HARM_COUNT] = {
        [HARM_DELETES] = "deleted",
        [HARM_OVERWRITES] = "overwritten",
        [HARM_MOVES] = "moved",
        [HARM_WRITES] = "opened for writing",
        [HARM_ALTERS_METADATA] = "given new metadata",
        [HARM_CREATES] = "created",
        [HARM_READS] = "read",
    };
    buffer_printf(out, "%s %s", effect->outcome == OUTCOME_PERFORMED ? "were" : "would have been",
                  participles[harm_of(effect)] ? participles[harm_of(effect)] : "acted on");
    if (has_missed(effect))
        buffer_printf(out, " on a machine that has %s",
                      harm_of(effect) == HARM_CREATES ? "their directory" : "them");
    else if (effect->outcome == OUTCOME_FAILED)
        buffer_append_text(out, ", had the calls not failed");
}
