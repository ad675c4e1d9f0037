#include "base/pathname.h"
#include "report/replay.h"
#include "store/encode.h"
#include "store/json_emit.h"

typedef struct {
    const Replay *replay;
    Buffer text;
    FILE *out;
} ReplayWriter;

/* The last byte stays, since that is how emit.c knows whether a comma is due. */
static void end_element(ReplayWriter *writer)
{
    fwrite(writer->text.data, 1, writer->text.length, writer->out);
    buffer_truncate(&writer->text, 0);
    buffer_append_byte(&writer->text, '}');
}

static void emit_cause(ReplayWriter *writer, const Version *version)
{
    Buffer *const out = &writer->text;
    const StringList *const argv = history_argv(writer->replay->history, version->cause);
    emit_text(out, "op", op_name(version->op));
    emit_optional_text(out, "other", version->other);
    emit_text(out, "syscall", version->cause->syscall);
    emit_text(out, "test", version->cause->test);
    encode_command_id("command", (CommandId)version->cause->command, out);
    emit_texts(out, "argv", argv ? argv : &(StringList){0});
}

static void emit_version(ReplayWriter *writer, const Version *version, size_t at)
{
    Buffer *const out = &writer->text;
    emit_raw(out, NULL, "{");
    emit_integer(out, "at", (int64_t)at);
    if (version->cause)
        emit_cause(writer, version);
    encode_state("state", &version->state, out);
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
              last->is_unknown ? "unknown" : change_name(state_compare(before, &last->state)));
    encode_state("before", before, out);
    encode_state("after", &last->state, out);
    emit_cause(writer, last);
    end_element(writer);
}

static void emit_attempt(ReplayWriter *writer, const Attempt *attempt)
{
    Buffer *const out = &writer->text;
    emit_raw(out, NULL, "{");
    emit_text(out, "target", attempt->target);
    emit_text(out, "op", attempt->op);
    emit_text(out, "syscall", attempt->syscall);
    emit_text(out, "outcome", attempt->outcome);
    emit_integer(out, "count", attempt->count);
    emit_text(out, "test", attempt->test);
    emit_texts(out, "argv", attempt->argv);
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
    for (size_t i = 0; i < replay->attempts->count; i++)
        emit_attempt(&writer, &replay->attempts->items[i]);
    fprintf(out, "%s]}\n", buffer_text(text));
    buffer_free(text);
}
