#include "store/journal.h"

#include "base/debug.h"
#include "base/file.h"
#include "base/pathname.h"
#include "store/log_run.h"
#include "store/path_variables.h"

static void add(Journal *journal, EventKind kind, const void *record)
{
    log_add(&journal->log, &(Event){.kind = kind, .record = record});
}

/* Every record that has a text goes through here. */
static void add_redacted(Journal *journal, EventKind kind, const Schema *schema, const void *record)
{
    if (!journal->redacts) {
        add(journal, kind, record);
        return;
    }
    void *const copy = record_clone(schema, record);
    redact_record(&journal->redactor, schema, copy);
    add(journal, kind, copy);
    record_destroy(schema, copy);
}

Microseconds journal_elapsed(const Journal *journal)
{
    return (clock_now() - journal->began) / 1000;
}

char *journal_redact(const Journal *journal, const char *text)
{
    return journal->redacts && text ? redact_text(&journal->redactor, text) : copy_optional(text);
}

static char *redact_debug_line(const void *journal, const char *line)
{
    return journal_redact(journal, line);
}

static TestName named_or_none(TestName test)
{
    return test.name ? test : (TestName){0};
}

static void add_head(Journal *journal)
{
    RunHead head = *journal->head;
    head.verdict = VERDICT_COUNT; /* left out: it follows from the other lines, and the baseline */
    add_redacted(journal, EVENT_HEAD, &head_schema, &head);
}

void journal_begin(Journal *journal)
{
    if (journal->redacts)
        redactor_learn(&journal->redactor, journal->inherited);
    journal->redactor.anchors[0] = journal->head->root;
    journal->redactor.anchors[1] = journal->head->home;
    debug_set_filter(redact_debug_line, journal);
    journal->began = clock_now();
    add_head(journal);
    log_flush(&journal->log);
}

CommandId journal_add_command(Journal *journal, CommandRecord record, const StringList *environment)
{
    if (journal->command_count == 0)
        journal->began = clock_now();
    if (journal->redacts)
        redactor_learn(&journal->redactor, environment);
    record.id = ++journal->command_count;
    record.mentions_home = mentions_home(&record.argv, journal->head->home, journal->head->root);
    record.test = named_or_none(record.test);
    record.began = journal_elapsed(journal);
    record.ended = NOT_KNOWN;
    record.exit.code = NOT_KNOWN;
    add_redacted(journal, EVENT_STARTED, &command_schema, &record);
    DEBUG("command", "#%u is %s in pid %d: %s", record.id, record.exe ? record.exe : "unknown",
          record.pid, command_outcome_names[record.outcome]);
    return record.id;
}

void journal_end_command(Journal *journal, CommandId command, int wait_status)
{
    add(journal, EVENT_EXITED, &(ExitedRecord){command, journal_elapsed(journal), wait_status});
}

/* Counts the effect, and returns whether it is the first of its kind. */
static bool count_effect(Journal *journal, const EffectRecord *record)
{
    const uint32_t numbers[] = {record->command,   record->op,      record->outcome,
                                record->is_escape, record->appends, record->truncates};
    /* DNS queries all go to one target, and it is the name that tells them apart. */
    const char *const texts[] = {record->target, record->op == OP_SEND ? record->detail : NULL,
                                 record->test.name};
    Buffer *const key = &journal->key;
    buffer_truncate(key, 0);
    buffer_append(key, numbers, sizeof numbers);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        buffer_append_text(key, texts[i] ? texts[i] : "");
        buffer_append_byte(key, '\0');
    }
    return tally_add(&journal->effects, (Key){key->data, key->length});
}

/* A secret looks generated. A * for a part of it would show the rest, and vary with its value. */
static bool pattern_cuts_secret(const Journal *journal, const EffectRecord *record)
{
    AUTO_FREE char *target = redact_path(&journal->redactor, record->target);
    AUTO_FREE char *pattern = redact_path(&journal->redactor, record->name_pattern);
    return strstr(path_base(target), REDACTED) && !strstr(pattern, REDACTED);
}

void journal_add_effect(Journal *journal, EffectRecord record)
{
    if (record.seq == 0)
        record.seq = ++journal->last_seq;
    if (!count_effect(journal, &record))
        return;
    /* Following every variable's path takes a while, and many runs have no effect at all. */
    if (!journal->has_variables)
        path_variables_load(&journal->variables, journal->inherited);
    journal->has_variables = true;

    if (record.name_pattern && pattern_cuts_secret(journal, &record))
        record.name_pattern = NULL;
    record.test = named_or_none(record.test);
    record.from_env = *path_variables_leading_to(&journal->variables, record.target);
    record.at = record.at > 0 ? record.at : journal_elapsed(journal);
    record.count = 1;

    add_redacted(journal, record.is_escape ? EVENT_ESCAPE : EVENT_EFFECT, &effect_schema, &record);
    if (record.is_escape) /* so that a run that is killed still has it */
        log_flush(&journal->log);
}

void journal_add_change(Journal *journal, const char *path, const State *before, const State *after)
{
    ChangeRecord record = {copy_text(path), state_compare(before, after), state_record_of(before),
                           .after = state_record_of(after)};
    add_redacted(journal, EVENT_CHANGE, &change_schema, &record);
    record_free(&change_schema, &record);
}

void journal_add_sentinel(Journal *journal, SentinelRecord record)
{
    add_redacted(journal, EVENT_SENTINEL, &sentinel_schema, &record);
}

void journal_add_leftover(Journal *journal, LeftoverRecord record)
{
    record.test = named_or_none(record.test);
    add_redacted(journal, EVENT_LEFTOVER, &leftover_schema, &record);
}

void journal_add_input(Journal *journal, InputRecord record)
{
    record.test = named_or_none(record.test);
    add_redacted(journal, EVENT_INPUT, &input_schema, &record);
}

static void add_once(Journal *journal, EventKind kind, const Schema *schema, const void *record)
{
    buffer_truncate(&journal->key, 0);
    event_format(&(Event){.kind = kind, .record = record}, &journal->key);
    if (!tally_add(&journal->remarks, (Key){journal->key.data, journal->key.length}))
        return;
    add_redacted(journal, kind, schema, record);
    log_flush(&journal->log);
}

void journal_add_gap(Journal *journal, GapKind kind, const char *detail, CommandId command)
{
    DEBUG("gap", "%s: %s", gap_names[kind], detail);
    add_once(journal, EVENT_GAP, &gap_schema, &(GapRecord){kind, detail, .command = command});
}

void journal_add_note(Journal *journal, const char *text, CommandId command)
{
    add_once(journal, EVENT_NOTE, &note_schema, &(NoteRecord){text, .command = command});
}

int journal_finish(Journal *journal, Run *ret_run, Error *error)
{
    for (size_t i = 0; i < journal->effects.count; i++)
        if (tally_count_at(&journal->effects, i) > 1)
            add(journal, EVENT_REPEATED,
                &(RepeatedRecord){(int64_t)i, tally_count_at(&journal->effects, i)});
    tally_free(&journal->effects);

    /* The old states are safe, and the inventory may yet have room elsewhere. */
    const int result = log_flush(&journal->log);
    if (result < 0) {
        AUTO_FREE char *note =
            format_text("the end of the run's history could not be stored: %s", strerror(-result));
        journal_add_note(journal, note, NO_COMMAND);
    }
    add_head(journal);
    log_end(&journal->log);
    AUTO_CLOSE int fd = log_share(&journal->log);
    if (fd < 0)
        return FAIL_ERRNO(error, STAGE_RECORD, fd, "cannot keep the run's log");
    return log_open_run(fd, "the run's log", ret_run, error);
}

void journal_free(Journal *journal)
{
    debug_set_filter(NULL, NULL);
    log_close(&journal->log);
    redactor_free(&journal->redactor);
    map_free(&journal->variables, list_destroy);
    tally_free(&journal->effects);
    tally_free(&journal->remarks);
    buffer_free(&journal->key);
}
