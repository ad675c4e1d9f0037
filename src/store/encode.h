/* The journal's records as the members of JSON objects. */
#pragma once

#include "base/buffer.h"
#include "store/journal.h"
#include "store/path_variables.h"
#include "store/redact.h"

typedef struct {
    JournalSetup setup;
    Redactor redactor;
    PathVariables variables;
    bool has_variables;
} Encoder;

void encoder_init(Encoder *encoder, const JournalSetup *setup);
void encoder_free(Encoder *encoder);

/* A plain copy if the run does not redact. */
char *encoder_redact_text(const Encoder *encoder, const char *text) NEVER_NULL;

/* All of the inventory but its arrays. */
void encode_head(const Encoder *encoder, const RunEnding *ending, RunVerdict verdict, Buffer *out);

/* These leave out a command's `exit` and an effect's `count`, which are known only later. */
void encode_command(Encoder *encoder, CommandId id, const CommandRecord *record, Buffer *out);
void encode_effect(Encoder *encoder, const EffectRecord *record, Buffer *out);

void encode_test(const Encoder *encoder, const TestName *test, Buffer *out);
void encode_state(const char *key, const State *state, Buffer *out);
void encode_exit(int wait_status, Buffer *out);
void encode_command_id(const char *key, CommandId id, Buffer *out);
