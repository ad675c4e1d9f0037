#include "inventory/journal.h"

#include "base/file.h"
#include "inventory/emit.h"
#include "inventory/encode.h"
#include "inventory/format.h"
#include "inventory/spool.h"
#include "inventory/tally.h"

enum {
    NOT_ENDED = -1 /* no wait status is negative */
};

struct Journal {
    Encoder encoder;
    Spool spools[SECTION_COUNT];
    Tally effects; /* in step with their spool */
    Tally remarks; /* gaps and notes */
    int *wait_statuses;
    size_t command_count;
    bool has_escape;
    Buffer scratch;
};

int journal_open(const JournalSetup *setup, Journal **ret_journal, Error *error)
{
    /* Spools open their files late, and a run must not start if it cannot be recorded. */
    AUTO_CLOSE int probe = open_nameless_file(setup->spool_directory);
    if (probe < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, probe, "cannot keep the run's journal in %s",
                          setup->spool_directory);
    Journal *const journal = NEW(Journal);
    encoder_init(&journal->encoder, setup);
    for (Section section = 0; section < SECTION_COUNT; section++)
        journal->spools[section].directory = setup->spool_directory;
    *ret_journal = journal;
    return 0;
}

static Buffer *empty_scratch(Journal *journal)
{
    buffer_truncate(&journal->scratch, 0);
    return &journal->scratch;
}

CommandId journal_add_command(Journal *journal, const CommandRecord *record)
{
    APPEND(journal->wait_statuses, journal->command_count, NOT_ENDED);
    const CommandId id = (CommandId)journal->command_count;
    Buffer *const members = empty_scratch(journal);
    encode_command(&journal->encoder, id, record, members);
    spool_add(&journal->spools[SECTION_COMMANDS], members);
    return id;
}

void journal_end_command(Journal *journal, CommandId command, int wait_status)
{
    if (command != NO_COMMAND && command <= journal->command_count)
        journal->wait_statuses[command - 1] = wait_status;
}

/* Counts the effect, and returns whether it is the first of its kind. */
static bool count_effect(Journal *journal, const EffectRecord *record)
{
    const char *const test = record->test ? record->test->name : NULL;
    const uint32_t numbers[] = {record->command, record->effect->op, record->outcome,
                                record->is_escape, test != NULL};
    Buffer *const key = empty_scratch(journal);
    buffer_append(key, numbers, sizeof numbers);
    buffer_append(key, record->effect->target, strlen(record->effect->target) + 1);
    /* DNS queries all go to one target, and it is the name that tells them apart. */
    const char *const query = record->effect->op == OP_SEND ? record->effect->detail : NULL;
    buffer_append(key, query ? query : "", query ? strlen(query) + 1 : 1);
    buffer_append_text(key, test ? test : "");
    return tally_add(&journal->effects, key->data, key->length);
}

void journal_add_effect(Journal *journal, const EffectRecord *record)
{
    journal->has_escape = journal->has_escape || record->is_escape;
    if (!count_effect(journal, record))
        return;
    Buffer *const members = empty_scratch(journal);
    encode_effect(&journal->encoder, record, members);
    spool_add(&journal->spools[SECTION_EFFECTS], members);
}

void journal_add_sentinel(Journal *journal, const char *variable, const char *path,
                          const char *state)
{
    Buffer *const members = empty_scratch(journal);
    emit_text(members, "variable", variable);
    emit_text(members, "path", path);
    emit_text(members, "state", state);
    spool_add(&journal->spools[SECTION_SENTINELS], members);
}

void journal_add_change(Journal *journal, const char *path, const State *before, const State *after)
{
    Buffer *const members = empty_scratch(journal);
    emit_text(members, "path", path);
    emit_text(members, "change", change_name(state_compare(before, after)));
    encode_state("before", before, members);
    encode_state("after", after, members);
    spool_add(&journal->spools[SECTION_CHANGES], members);
}

void journal_add_leftover(Journal *journal, const char *target, CommandId command)
{
    Buffer *const members = empty_scratch(journal);
    emit_text(members, "target", target);
    encode_command_id("command", command, members);
    spool_add(&journal->spools[SECTION_LEFTOVERS], members);
}

static void add_once(Journal *journal, Section section, const Buffer *members)
{
    if (tally_add(&journal->remarks, members->data, members->length))
        spool_add(&journal->spools[section], members);
}

void journal_add_gap(Journal *journal, GapKind kind, const char *detail, CommandId command)
{
    Buffer *const members = empty_scratch(journal);
    emit_text(members, "kind", gap_name(kind));
    emit_text(members, "detail", detail ? detail : "");
    encode_command_id("command", command, members);
    add_once(journal, SECTION_GAPS, members);
}

void journal_add_note(Journal *journal, const char *text, CommandId command)
{
    Buffer *const members = empty_scratch(journal);
    emit_text(members, "text", text);
    encode_command_id("command", command, members);
    add_once(journal, SECTION_NOTES, members);
}

char *journal_redact_text(const Journal *journal, const char *text)
{
    const Encoder *const encoder = &journal->encoder;
    return encoder->setup.redacts ? redact_text(&encoder->redactor, text) : copy_text(text);
}

void journal_redact_arguments(const Journal *journal, const StringList *argv, StringList *redacted)
{
    if (journal->encoder.setup.redacts)
        redact_arguments(&journal->encoder.redactor, argv, redacted);
    else
        list_add_all(redacted, argv);
}

RunVerdict journal_verdict(const Journal *journal)
{
    if (journal->has_escape)
        return VERDICT_ESCAPED;
    return journal->spools[SECTION_GAPS].count > 0 ? VERDICT_INCOMPLETE : VERDICT_CLEAN;
}

bool journal_has_notes(const Journal *journal)
{
    return journal->spools[SECTION_NOTES].count > 0;
}

static void finish_command(Buffer *out, size_t index, const void *context)
{
    const Journal *const journal = context;
    if (journal->wait_statuses[index] == NOT_ENDED)
        emit_raw(out, "exit", "null");
    else
        encode_exit(journal->wait_statuses[index], out);
}

static void finish_effect(Buffer *out, size_t index, const void *context)
{
    const Journal *const journal = context;
    emit_integer(out, "count", (int64_t)tally_count_at(&journal->effects, index));
}

int journal_write_inventory(Journal *journal, const RunEnding *ending, int fd, Error *error)
{
    static SpoolFinisher *const finishers[SECTION_COUNT] = {
        [SECTION_COMMANDS] = finish_command,
        [SECTION_EFFECTS] = finish_effect,
    };
    for (Section section = 0; section < SECTION_COUNT; section++) {
        const Spool *const spool = &journal->spools[section];
        if (spool->failure < 0)
            return FAIL_ERRNO(error, STAGE_RECORD, spool->failure,
                              "cannot keep the run's journal in %s", spool->directory);
    }
    Buffer *const head = empty_scratch(journal);
    emit_raw(head, NULL, "{");
    encode_head(&journal->encoder, ending, journal_verdict(journal), head);
    int result = write_all(fd, head->data, head->length);
    for (Section section = 0; section < SECTION_COUNT && result == 0; section++)
        result = spool_write_array(&journal->spools[section], section_name(section),
                                   finishers[section], journal, fd);
    if (result == 0)
        result = write_all(fd, "}\n", 2);
    return result < 0 ? FAIL_ERRNO(error, STAGE_RECORD, result, "cannot write the inventory") : 0;
}

void journal_free(Journal *journal)
{
    if (!journal)
        return;
    encoder_free(&journal->encoder);
    for (Section section = 0; section < SECTION_COUNT; section++)
        spool_free(&journal->spools[section]);
    tally_free(&journal->effects);
    tally_free(&journal->remarks);
    free(journal->wait_statuses);
    buffer_free(&journal->scratch);
    free(journal);
}
