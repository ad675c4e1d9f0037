#include "base/pathname.h"
#include "report/replay.h"
#include "store/json_emit.h"

typedef struct {
    const Replay *replay;
    Buffer text;
    FILE *out;
} ReplayWriter;

static void end_element(ReplayWriter *writer)
{
    buffer_append_byte(&writer->text, '}');
    emit_flush(&writer->text, writer->out);
}

static void emit_state(Buffer *out, const char *key, const State *state)
{
    StateRecord record = state_record_of(state);
    if (state_exists(state))
        emit_record(out, key, &state_schema, &record);
    else
        emit_raw(out, key, "null");
    record_free(&state_schema, &record);
}

static void emit_cause(ReplayWriter *writer, const Version *version)
{
    Buffer *const out = &writer->text;
    const StringList *const argv = history_argv(writer->replay->history, version->cause);
    emit_text(out, "op", op_names[version->op]);
    emit_optional_text(out, "other", version->other);
    emit_text(out, "syscall", version->cause->syscall);
    emit_text(out, "test", version->cause->test);
    if (version->cause->command == NO_COMMAND)
        emit_raw(out, "command", "null");
    else
        emit_integer(out, "command", version->cause->command);
    emit_texts(out, "argv", argv ? argv : &(StringList){0});
}

static void emit_version(ReplayWriter *writer, const Version *version, size_t at)
{
    Buffer *const out = &writer->text;
    emit_raw(out, NULL, "{");
    emit_integer(out, "at", (int64_t)at);
    if (version->cause)
        emit_cause(writer, version);
    emit_state(out, "state", &version->state);
    emit_flag(out, "unknown", version->is_unknown);
    if (S_ISREG(version->state.mode))
        emit_boolean(out, "saved", version->state.is_saved);
    end_element(writer);
}

static void emit_change(ReplayWriter *writer, const Timeline *timeline)
{
    Buffer *const out = &writer->text;
    const State *const before = &timeline->versions[0].state;
    const Version *const last = timeline_last(timeline);
    emit_raw(out, NULL, "{");
    emit_text(out, "path", timeline->path);
    emit_text(out, "change",
              last->is_unknown ? "unknown" : change_names[state_compare(before, &last->state)]);
    emit_state(out, "before", before);
    emit_state(out, "after", &last->state);
    emit_cause(writer, last);
    end_element(writer);
}

static void emit_attempt(ReplayWriter *writer, const EffectRecord *attempt)
{
    Buffer *const out = &writer->text;
    emit_raw(out, NULL, "{");
    emit_text(out, "target", target_path(attempt->target));
    emit_text(out, "op", op_names[attempt->op]);
    emit_text(out, "syscall", attempt->syscall ? attempt->syscall : "unknown");
    emit_text(out, "outcome", outcome_names[attempt->outcome]);
    emit_integer(out, "count", attempt->count);
    emit_text(out, "test", attempt->test.name);
    emit_texts(out, "argv", attempt_argv(writer->replay->attempts, attempt));
    end_element(writer);
}

void replay_write_json(const Replay *replay, FILE *out)
{
    const History *const history = replay->history;
    const Timeline *const timeline = history_find(history, replay->path);
    ReplayWriter writer = {.replay = replay, .out = out};
    Buffer *const text = &writer.text;
    emit_raw(text, NULL, "{");
    emit_text(text, "format", "unscathed-replay");
    emit_integer(text, "version", 1);
    emit_text(text, "path", replay->path);
    emit_text(text, "run", replay->id);
    emit_text(text, "mode", replay_mode(replay));
    emit_raw(text, "versions", "[");
    for (size_t i = 0; timeline && i < timeline->count; i++)
        emit_version(&writer, &timeline->versions[i], i);
    buffer_append_byte(text, ']');
    emit_raw(text, "below", "[");
    for (size_t i = 0; i < history->count; i++)
        if (path_strictly_below(history->timelines[i]->path, replay->path) &&
            timeline_may_differ(history->timelines[i]))
            emit_change(&writer, history->timelines[i]);
    buffer_append_byte(text, ']');
    emit_raw(text, "attempts", "[");
    for (size_t i = 0; i < replay->attempts->effects.count; i++)
        emit_attempt(&writer, &replay->attempts->effects.items[i]);
    fprintf(out, "%s]}\n", buffer_text(text));
    buffer_free(text);
}
