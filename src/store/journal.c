#include "store/journal.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/tally.h"
#include "store/encode.h"
#include "store/format.h"
#include "store/json_emit.h"
#include "store/known.h"
#include "store/spool.h"

enum {
    NOT_ENDED = -1 /* no wait status is negative */
};

typedef struct {
    int wait_status;
    Nanoseconds time;
} CommandEnd;

struct Journal {
    Encoder encoder;
    Spool spools[SECTION_COUNT];
    Tally effects; /* in step with their spool */
    Tally remarks; /* gaps and notes */
    CommandEnd *ends;
    size_t command_count;
    Nanoseconds began; /* the first command */
    Known known;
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
    journal->began = clock_now();
    journal->known.baseline = setup->baseline;
    identities_set_run_directories(&journal->known.identities, setup->root, setup->home);
    journal->known.identities.rules = setup->baseline ? setup->baseline->rules : IDENTITY_CURRENT;
    *ret_journal = journal;
    return 0;
}

static Buffer *empty_scratch(Journal *journal)
{
    buffer_truncate(&journal->scratch, 0);
    return &journal->scratch;
}

static void emit_time(const Journal *journal, Buffer *out, const char *key, Nanoseconds time)
{
    const long long microseconds = (time - journal->began) / 1000;
    char text[32];
    snprintf(text, sizeof text, "%lld.%06lld", microseconds / 1000000, microseconds % 1000000);
    emit_raw(out, key, text);
}

CommandId journal_add_command(Journal *journal, const CommandRecord *record)
{
    if (journal->command_count == 0)
        journal->began = clock_now();
    APPEND(journal->ends, journal->command_count, (CommandEnd){NOT_ENDED, 0});
    const CommandId id = (CommandId)journal->command_count;
    Buffer *const members = empty_scratch(journal);
    encode_command(&journal->encoder, id, record, members);
    emit_time(journal, members, "began", clock_now());
    spool_add(&journal->spools[SECTION_COMMANDS], members);
    if (journal->known.baseline)
        identities_add_command(&journal->known.identities, id, record->pid);
    return id;
}

void journal_end_command(Journal *journal, CommandId command, int wait_status)
{
    if (command != NO_COMMAND && command <= journal->command_count)
        journal->ends[command - 1] = (CommandEnd){wait_status, clock_now()};
}

/* Counts the effect, and returns whether it is the first of its kind. */
static bool count_effect(Journal *journal, const EffectRecord *record)
{
    const char *const test = record->test ? record->test->name : NULL;
    const uint32_t numbers[] = {record->command,   record->effect->op, record->outcome,
                                record->is_escape, test != NULL,       record->effect->appends};
    Buffer *const key = empty_scratch(journal);
    buffer_append(key, numbers, sizeof numbers);
    buffer_append(key, record->effect->target, strlen(record->effect->target) + 1);
    /* DNS queries all go to one target, and it is the name that tells them apart. */
    const char *const query = record->effect->op == OP_SEND ? record->effect->detail : NULL;
    buffer_append(key, query ? query : "", query ? strlen(query) + 1 : 1);
    buffer_append_text(key, test ? test : "");
    return tally_add(&journal->effects, key->data, key->length);
}

/* The baseline has each test's name as an inventory showed it. */
static void hold_against_baseline(Journal *journal, const EffectRecord *record)
{
    const Effect *const effect = record->effect;
    const char *const test = record->test ? record->test->name : NULL;
    identities_add_target(&journal->known.identities, effect->target, effect->is_unique_name,
                          record->name_pattern, record->command);
    if (!record->is_escape)
        return;
    AUTO_FREE char *shown = test ? journal_redact_text(journal, test) : NULL;
    known_add_escape(&journal->known, journal->effects.count - 1,
                     &(EscapeFacts){op_name(effect->op), effect->appends, shown, effect->target});
}

void journal_add_effect(Journal *journal, const EffectRecord *record)
{
    journal->has_escape = journal->has_escape || record->is_escape;
    if (!count_effect(journal, record))
        return;
    Buffer *const members = empty_scratch(journal);
    encode_effect(&journal->encoder, record, members);
    emit_time(journal, members, "at", clock_now());
    spool_add(&journal->spools[SECTION_EFFECTS], members);
    if (journal->known.baseline)
        hold_against_baseline(journal, record);
}

void journal_add_sentinel(Journal *journal, const char *variable, const char *path,
                          const char *state)
{
    Buffer *const members = empty_scratch(journal);
    emit_text(members, "variable", variable);
    emit_text(members, "path", path);
    emit_text(members, "state", state);
    spool_add(&journal->spools[SECTION_SENTINELS], members);
    identities_add_sentinel(&journal->known.identities, variable, path);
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

void journal_add_leftover(Journal *journal, const char *target, CommandId command,
                          const TestName *test)
{
    Buffer *const members = empty_scratch(journal);
    emit_text(members, "target", target);
    encode_command_id("command", command, members);
    encode_test(&journal->encoder, test, members);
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
    return encoder_redact_text(&journal->encoder, text);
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
    const CommandEnd *const end = &journal->ends[index];
    if (end->wait_status == NOT_ENDED) {
        emit_raw(out, "exit", "null");
        return;
    }
    emit_time(journal, out, "ended", end->time);
    encode_exit(end->wait_status, out);
}

static void finish_effect(Buffer *out, size_t index, const void *context)
{
    const Journal *const journal = context;
    emit_flag(out, "known", known_has(&journal->known, index));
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
    if (journal->known.baseline)
        journal->has_escape = !known_settle(&journal->known);
    if (journal->known.would_tighten)
        journal_add_note(journal,
                         "the baseline is from an earlier release, in which an append excuses an "
                         "overwrite and a plain name can excuse "
                         "another; recording it again with 'unscathed report --format baseline' "
                         "would tighten it",
                         NO_COMMAND);
    Buffer *const head = empty_scratch(journal);
    emit_raw(head, NULL, "{");
    encode_head(&journal->encoder, ending, journal_verdict(journal), head);
    if (journal->known.baseline)
        baseline_emit(head, "gone", &journal->known.gone);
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
    known_free(&journal->known);
    free(journal->ends);
    buffer_free(&journal->scratch);
    free(journal);
}
