#include "config.h"
#include "report/escape_text.h"

#include "model/digest.h"
#include "report/formats.h"
#include "store/json_emit.h"

#include <ctype.h>
#include <sys/param.h>

#define FALLBACK_FILE "unscathed.conf"

enum {
    MOST_RESULTS = 5000, /* GitHub shows no more, and refuses a file with five times as many */
    MOST_NOTIFICATIONS = 100,
};

typedef struct {
    const char *id;
    const char *summary;
} Rule;

static const Rule rules[HARM_COUNT] = {
    [HARM_DELETES] = {"deletes", "A test deletes a protected file"},
    [HARM_OVERWRITES] = {"overwrites", "A test overwrites a protected file"},
    [HARM_MOVES] = {"moves", "A test moves a protected file"},
    [HARM_SIGNALS] = {"signals", "A test signals a process that it did not start"},
    [HARM_ALTERS_SYSTEM] = {"alters-system", "A test changes the whole machine"},
    [HARM_WRITES] = {"writes", "A test opens a protected file for writing"},
    [HARM_ALTERS_METADATA] = {"alters-metadata", "A test changes a protected file's metadata"},
    [HARM_CREATES] = {"creates", "A test creates a file outside its scratch space"},
    [HARM_COMMUNICATES] = {"communicates", "A test reaches a socket outside the run"},
    [HARM_READS] = {"reads", "A test reads a hidden file, or one of the user's own"},
    [HARM_RUNS] = {"runs", "A test runs a denied program"},
    [HARM_LEAKS] = {"leaks", "A test leaves a process running"},
    [HARM_UNKNOWN] = {"other", "A test has an effect that the policy does not allow"},
};

static const Rule incomplete = {"incomplete", "The run does not show that the suite is clean"};
static const Rule input_rule = {"input", "A test depends on the user's files or on another test"};

/* In a message, brackets make links and braces make placeholders. */
static void emit_message(Buffer *out, const char *key, const char *text)
{
    AUTO_BUFFER Buffer plain = {0};
    for (; *text; text++) {
        if (strchr("[]\\{}", *text))
            buffer_append_byte(&plain, (char)(strchr("{}", *text) ? *text : '\\'));
        buffer_append_byte(&plain, *text);
    }
    emit_raw(out, key, "{");
    emit_text(out, "text", buffer_text(&plain));
    buffer_append_byte(out, '}');
}

static void emit_rule(Buffer *out, const Rule *rule, const char *level, const char *help)
{
    AUTO_FREE char *sentence = format_text("%s.", rule->summary);
    emit_raw(out, NULL, "\n{");
    emit_text(out, "id", rule->id);
    emit_message(out, "shortDescription", rule->summary);
    emit_message(out, "fullDescription", sentence);
    emit_message(out, "help", help);
    emit_raw(out, "defaultConfiguration", "{");
    emit_text(out, "level", level);
    buffer_append_text(out, "}}");
}

static void emit_tool(Buffer *out)
{
    emit_raw(out, "tool", "{\"driver\":{");
    emit_text(out, "name", "unscathed");
    emit_text(out, "version", PACKAGE_VERSION);
    emit_raw(out, "rules", "[");
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        emit_rule(out, &rules[i], "error",
                  "Make the test work in a temporary directory, on processes and sockets of its "
                  "own. If the effect is intended, allow it in " FALLBACK_FILE ".");
    emit_rule(out, &incomplete, "error", "Remove the cause, and run the suite again.");
    emit_rule(out, &input_rule, "note",
              "Have the test make what it needs. If the read is intended, give it an allow-read "
              "line in " FALLBACK_FILE ".");
    buffer_append_text(out, "]}}");
}

static void emit_location(Buffer *out, const char *file, int64_t line)
{
    AUTO_BUFFER Buffer uri = {0};
    for (const char *at = file ? file : FALLBACK_FILE; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        buffer_printf(&uri, isalnum(byte) || strchr("/-._~", byte) ? "%c" : "%%%02X", byte);
    }
    emit_raw(out, "locations", "[{\"physicalLocation\":{\"artifactLocation\":{");
    emit_text(out, "uri", buffer_text(&uri));
    emit_text(out, "uriBaseId", "%SRCROOT%");
    buffer_append_text(out, "},\"region\":{");
    emit_integer(out, "startLine", line);
    buffer_append_text(out, "}}}]");
}

static void emit_fingerprint(Buffer *out, const char *key, const char *mutant)
{
    AUTO_FREE char *identity = format_text("%s\n%s", key, mutant ? mutant : "");
    const Digest digest = digest_of_bytes(identity, strlen(identity));
    AUTO_FREE char *hash = format_text("%.16s:1", digest_text(&digest).text);
    emit_raw(out, "partialFingerprints", "{");
    emit_text(out, "primaryLocationLineHash", hash);
    buffer_append_byte(out, '}');
}

static void emit_result(Buffer *out, const EscapeText *text)
{
    const EffectRecord *const effect = text->effect;
    AUTO_BUFFER Buffer message = {0};
    description_append(&text->description, "; ", &message);
    emit_raw(out, NULL, "\n{");
    emit_text(out, "ruleId", rules[harm_of(effect)].id);
    emit_integer(out, "ruleIndex", harm_of(effect));
    emit_text(out, "level", effect->is_known ? "note" : "error");
    emit_text(out, "baselineState", effect->is_known ? "unchanged" : "new");
    emit_message(out, "message", buffer_text(&message));
    emit_location(out, text->file, text->line);

    /* The rule tells this already, and an alert must keep its fingerprint between releases. */
    AUTO_ESCAPE Escape escape =
        escape_of(&text->summary->parts[text->part].escapes.identities, effect);
    escape.truncates = false;
    AUTO_FREE char *key = escape_key(&escape);
    emit_fingerprint(out, key, text->description.mutant);
    buffer_append_byte(out, '}');
}

static void emit_input(Buffer *out, const InputText *text)
{
    const Frame *const source = &text->input->source;
    const bool has_line = source->file && source->line > 0;
    AUTO_BUFFER Buffer message = {0};
    description_append(&text->description, "; ", &message);
    emit_raw(out, NULL, "\n{");
    emit_text(out, "ruleId", input_rule.id);
    emit_integer(out, "ruleIndex", COUNT_OF(rules) + 1);
    emit_text(out, "level", "note");
    emit_message(out, "message", buffer_text(&message));
    emit_location(out, has_line ? source->file : NULL, has_line ? source->line : 1);
    AUTO_FREE char *key =
        format_text("input %s %s\n%s", access_names[text->input->access], text->description.target,
                    text->description.test ? text->description.test : "");
    emit_fingerprint(out, key, NULL);
    buffer_append_byte(out, '}');
}

static void emit_notification(Buffer *out, const char *level, const char *text)
{
    emit_raw(out, NULL, "\n{");
    emit_text(out, "level", level);
    emit_message(out, "message", text);
    buffer_append_byte(out, '}');
}

/* Code scanning turns red for a result, and not for a notification. */
static void emit_incomplete(Buffer *out, const Summary *summary)
{
    const char *const shortfall = summary_shortfall(summary);
    emit_raw(out, NULL, "\n{");
    emit_text(out, "ruleId", incomplete.id);
    emit_integer(out, "ruleIndex", COUNT_OF(rules));
    emit_text(out, "level", "error");
    emit_message(out, "message", shortfall ? shortfall : summary->gaps.items[0]);
    emit_location(out, NULL, 1);
    emit_fingerprint(out, incomplete.id, NULL);
    buffer_append_byte(out, '}');
}

static void emit_invocation(Buffer *out, const Summary *summary)
{
    emit_raw(out, "invocations", "[{");
    emit_boolean(out, "executionSuccessful", !summary_is_incomplete(summary));
    emit_raw(out, "toolExecutionNotifications", "[");
    for (size_t i = 0; i < MIN(summary->gaps.count, MOST_NOTIFICATIONS); i++)
        emit_notification(out, "error", summary->gaps.items[i]);
    if (summary_shortfall(summary))
        emit_notification(out, "error", summary_shortfall(summary));
    for (size_t i = 0; i < MIN(summary->leaks.count, MOST_NOTIFICATIONS); i++)
        emit_notification(out, "warning", summary->leaks.items[i]);
    for (size_t i = 1, told = 0; i < summary->part_count && told < MOST_NOTIFICATIONS; i++) {
        if (!is_new_survivor(summary->survey, summary->parts[i].mutant))
            continue;
        AUTO_FREE char *verdict = describe_verdict(summary->parts[i].mutant);
        AUTO_FREE char *text = format_text("Mutant %s: %s", summary->parts[i].name, verdict);
        emit_notification(out, "warning", text);
        told++;
    }
    const size_t count = summary->new_count + summary->known_count;
    if (count > MOST_RESULTS) {
        AUTO_FREE char *text = format_text(
            "Only the %d most destructive of %zu escapes are listed.", MOST_RESULTS, count);
        emit_notification(out, "warning", text);
    }
    buffer_append_text(out, "]}]");
}

void write_sarif_report(const Summary *summary, const ReportOptions *options, FILE *out)
{
    (void)options;
    AUTO_BUFFER Buffer run = {0};
    emit_tool(&run);
    emit_invocation(&run, summary);
    emit_raw(&run, "results", "[");
    AUTO_ESCAPE_TEXT EscapeText text = {.summary = summary};
    size_t count = 0;
    for (; count < MOST_RESULTS && escape_text_next(&text); count++)
        emit_result(&run, &text);
    AUTO_INPUT_TEXT InputText input = summary_inputs(summary);
    for (; count < MOST_RESULTS && input_text_next(&input); count++)
        emit_input(&run, &input);
    if (summary_is_incomplete(summary) && summary->new_count == 0)
        emit_incomplete(&run, summary);
    fprintf(out,
            "{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\","
            "\"version\":\"2.1.0\",\"runs\":[{%s]}]}\n",
            buffer_text(&run));
}
