#include "store/encode.h"

#include "store/format.h"
#include "store/json_emit.h"

#include <sys/wait.h>

static const char *const verdict_names[] = {
    [VERDICT_CLEAN] = "clean",
    [VERDICT_INCOMPLETE] = "incomplete",
    [VERDICT_ESCAPED] = "escaped",
};

static const char *const command_outcome_names[] = {
    [COMMAND_RAN] = "ran",
    [COMMAND_STUBBED] = "stubbed",
    [COMMAND_FAILED] = "failed",
};

static const char *const named_by_names[] = {
    [NAMED_BY_MARKER] = "marker", [NAMED_BY_ENVIRONMENT] = "environment",
    [NAMED_BY_THREAD] = "thread", [NAMED_BY_STACK] = "stack",
    [NAMED_BY_ARGV] = "argv",
};

void encoder_init(Encoder *encoder, const JournalSetup *setup)
{
    *encoder = (Encoder){.setup = *setup};
    if (setup->redacts)
        redactor_learn(&encoder->redactor, setup->inherited);
}

void encoder_free(Encoder *encoder)
{
    redactor_free(&encoder->redactor);
    path_variables_free(&encoder->variables);
}

char *encoder_redact_text(const Encoder *encoder, const char *text)
{
    return encoder->setup.redacts ? redact_text(&encoder->redactor, text) : copy_text(text);
}

void encode_exit(int wait_status, Buffer *out)
{
    emit_raw(out, "exit", "{");
    if (WIFSIGNALED(wait_status))
        emit_integer(out, "signal", WTERMSIG(wait_status));
    else
        emit_integer(out, "code", WEXITSTATUS(wait_status));
    buffer_append_byte(out, '}');
}

void encode_command_id(const char *key, CommandId id, Buffer *out)
{
    if (id == NO_COMMAND)
        emit_raw(out, key, "null");
    else
        emit_integer(out, key, id);
}

static void encode_errno(int error, Buffer *out)
{
    const char *const name = strerrorname_np(abs(error));
    AUTO_FREE char *number = name ? NULL : format_text("E%d", abs(error));
    if (error != 0)
        emit_text(out, "errno", name ? name : number);
}

static void encode_argv(const Encoder *encoder, const StringList *argv, Buffer *out)
{
    AUTO_LIST StringList redacted = {0};
    if (encoder->setup.redacts)
        redact_arguments(&encoder->redactor, argv, &redacted);
    emit_texts(out, "argv", encoder->setup.redacts ? &redacted : argv);
}

void encode_test(const Encoder *encoder, const TestName *test, Buffer *out)
{
    if (!test || !test->name) {
        emit_text(out, "test", NULL);
        emit_text(out, "named_by", NULL);
        return;
    }
    AUTO_FREE char *name = encoder_redact_text(encoder, test->name);
    emit_text(out, "test", name);
    emit_text(out, "named_by", named_by_names[test->named_by]);
    emit_optional_text(out, "runner", test->runner);
    emit_optional_text(out, "phase", test->phase);
    emit_optional_text(out, "test_scope", test->scope);
}

static void encode_times(const RunEnding *ending, Buffer *out)
{
    emit_text(out, "started", utc_text(ending->started.tv_sec).text);
    AUTO_FREE char *seconds = format_text("%.3f", ending->seconds);
    emit_raw(out, "seconds", seconds);
}

void encode_head(const Encoder *encoder, const RunEnding *ending, RunVerdict verdict, Buffer *out)
{
    const JournalSetup *const setup = &encoder->setup;
    emit_text(out, "format", INVENTORY_FORMAT);
    emit_integer(out, "version", INVENTORY_VERSION);
    emit_integer(out, "identity", IDENTITY_VERSION);
    emit_text(out, "id", ending->id);
    emit_text(out, "mode", setup->mode);
    emit_text(out, "shadow", ending->shadow);
    if (ending->shadow) {
        emit_texts(out, "live", ending->reached);
        emit_texts(out, "kept", ending->kept_files);
    }
    encode_argv(encoder, setup->argv, out);
    emit_text(out, "root", setup->root);
    emit_text(out, "home", setup->home);
    encode_times(ending, out);
    encode_exit(ending->wait_status, out);
    emit_boolean(out, "timed_out", ending->timed_out);
    emit_optional_text(out, "leaks", setup->leaks);
    emit_boolean(out, "second_wall", ending->has_landlock);
    emit_text(out, "verdict", verdict_names[verdict]);
}

void encode_command(Encoder *encoder, CommandId id, const CommandRecord *record, Buffer *out)
{
    const JournalSetup *const setup = &encoder->setup;
    if (setup->redacts && record->environment)
        redactor_learn(&encoder->redactor, record->environment);
    emit_integer(out, "id", id);
    encode_command_id("parent", record->parent, out);
    emit_integer(out, "pid", record->pid);
    emit_text(out, "exe", record->exe);
    emit_text(out, "cwd", record->cwd);
    encode_argv(encoder, record->argv, out);
    if (record->added && record->added->count > 0)
        emit_texts(out, "added", record->added);
    emit_text(out, "outcome", command_outcome_names[record->outcome]);
    if (record->outcome == COMMAND_FAILED)
        encode_errno(record->error, out);
    emit_boolean(out, "mentions_home", mentions_home(record->argv, setup->home, setup->root));
    encode_test(encoder, record->test, out);
}

void encode_state(const char *key, const State *state, Buffer *out)
{
    emit_raw(out, key, state_exists(state) ? "{" : "null");
    if (!state_exists(state))
        return;
    AUTO_FREE char *mode = format_text("%04o", state->mode & ALLPERMS);
    emit_text(out, "type", file_type_name(state->mode));
    if (S_ISREG(state->mode))
        emit_integer(out, "size", state->size);
    emit_text(out, "mode", mode);
    if (digest_is_set(&state->content))
        emit_text(out, "sha256", digest_text(&state->content).text);
    emit_optional_text(out, "target", state->target);
    emit_integer(out, "uid", state->owner);
    emit_integer(out, "gid", state->group);
    buffer_append_byte(out, '}');
}

static void encode_place(const Place *place, Buffer *out)
{
    if (place->presence != PLACE_OCCUPIED)
        return;
    emit_text(out, "type", file_type_name(place->info.st_mode));
    if (place_is(place, S_IFREG))
        emit_integer(out, "size", place->info.st_size);
}

static void encode_stack(const Stack *stack, Buffer *out)
{
    emit_raw(out, "stack", "[");
    for (size_t i = 0; stack && i < stack->count; i++) {
        const Frame *const frame = &stack->frames[i];
        emit_raw(out, NULL, "{");
        emit_text(out, "function", frame->function);
        emit_text(out, "module", frame->module);
        emit_text(out, "file", frame->file);
        if (frame->line > 0)
            emit_integer(out, "line", frame->line);
        else
            emit_raw(out, "line", "null");
        buffer_append_byte(out, '}');
    }
    buffer_append_byte(out, ']');
}

void encode_effect(Encoder *encoder, const EffectRecord *record, Buffer *out)
{
    const Effect *const effect = record->effect;
    emit_integer(out, "seq", (int64_t)record->seq);
    emit_text(out, "op", op_name(effect->op));
    emit_text(out, "target", effect->target);
    emit_optional_text(out, "other", record->other);
    emit_text(out, "syscall", record->syscall);
    emit_text(out, "as_written", effect->as_written);
    emit_optional_text(out, "detail", effect->detail);
    encode_place(&effect->place, out);
    emit_flag(out, "truncates", effect->truncates);
    emit_flag(out, "appends", effect->appends);
    emit_flag(out, "exchanges", effect->exchanges);
    emit_flag(out, "unique_name", effect->is_unique_name);
    emit_optional_text(out, "name_pattern", record->name_pattern);
    emit_boolean(out, "escape", record->is_escape);
    emit_text(out, "outcome", outcome_name(record->outcome));
    if (record->outcome == OUTCOME_FAILED)
        encode_errno(record->error, out);
    emit_text(out, "rule", record->rule);
    emit_flag(out, "denied", record->is_denied);
    encode_command_id("command", record->command, out);
    encode_test(encoder, record->test, out);
    /* Following every variable's path takes a while, and many runs have no effect at all. */
    if (!encoder->has_variables)
        path_variables_load(&encoder->variables, encoder->setup.inherited);
    encoder->has_variables = true;
    emit_texts(out, "from_env", path_variables_leading_to(&encoder->variables, effect->target));
    encode_stack(record->stack, out);
}
