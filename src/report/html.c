#include "base/list.h"
#include "base/printable.h"
#include "base/text.h"
#include "model/records.h"
#include "report/escape_text.h"
#include "report/formats.h"
#include "report/unified.h"
#include "store/json_emit.h"
#include "store/objects.h"

#include <src/report/html/page.css.inc>
#include <src/report/html/page.html.inc>
#include <src/report/html/page.js.inc>

enum {
    LARGEST_SHOWN = 64 * 1024
};

/* Returns why it cannot be shown, or NULL. What is no file reads as empty. */
static const char *read_state(Objects *objects, const StateRecord *state, Buffer *out)
{
    Digest digest;
    if (state->type != TYPE_FILE || state->size <= 0)
        return NULL;
    if (state->size > LARGEST_SHOWN)
        return "(too large to show)";
    if (!objects || !state->sha256 || !digest_parse(state->sha256, &digest) ||
        objects_read(objects, &digest, out) < 0)
        return "(the store has no copy)";
    return strlen(buffer_text(out)) < out->length ? "(not text)" : NULL;
}

/* Adds the printable lines of a diff for one of `changes`, or one that says why there is none. */
static void describe_contents(const char *store, const ChangeRecord *change, StringList *lines)
{
    AUTO_OBJECTS Objects *objects = NULL;
    objects_open(store, &objects);
    AUTO_BUFFER Buffer before = {0};
    AUTO_BUFFER Buffer after = {0};
    const char *obstacle = read_state(objects, &change->before, &before);
    if (!obstacle)
        obstacle = read_state(objects, &change->after, &after);
    if (obstacle) {
        list_add(lines, obstacle);
        return;
    }
    unified_diff(buffer_text(&before), buffer_text(&after), lines);
    for (size_t i = 0; i < lines->count; i++)
        replace_text(&lines->items[i], printable_copy(lines->items[i]));
}

typedef struct {
    const Summary *summary;
    const ReportOptions *options;
    FILE *out;
    Buffer json; /* what has not been written yet */
} HtmlWriter;

/* Without a '<', nothing in the data can end its element. Keeps the last byte, as `emit_flush`
 * does. */
static void flush(HtmlWriter *writer)
{
    Buffer *const json = &writer->json;
    for (size_t i = 0; i + 1 < json->length; i++) {
        if (json->data[i] == '<')
            fputs("\\u003c", writer->out);
        else
            fputc(json->data[i], writer->out);
    }
    json->data[0] = json->data[json->length - 1];
    buffer_truncate(json, 1);
}

static void end_row(HtmlWriter *writer)
{
    buffer_append_byte(&writer->json, '}');
    flush(writer);
}

static void emit_printable(Buffer *out, const char *key, const char *bytes)
{
    AUTO_FREE char *text = printable_copy(bytes);
    emit_optional_text(out, key, text);
}

static void emit_time(Buffer *out, const char *key, Microseconds time)
{
    if (time != NOT_KNOWN)
        emit_seconds(out, key, time);
}

static void emit_target(HtmlWriter *writer, const char *target)
{
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &writer->summary->directories, target);
    emit_text(&writer->json, "target", buffer_text(&text));
}

static void write_command(HtmlWriter *writer, const AnyRecord *record)
{
    const CommandRecord *const command = &record->command;
    Buffer *const json = &writer->json;
    AUTO_BUFFER Buffer words = {0};
    append_shell_words(&words, &command->argv);
    emit_raw(json, NULL, "\n{");
    emit_integer(json, "id", command->id);
    if (command->parent != NO_COMMAND)
        emit_integer(json, "parent", command->parent);
    emit_time(json, "began", command->began);
    emit_time(json, "ended", command->ended);
    emit_text(json, "outcome", command_outcome_names[command->outcome]);
    emit_printable(json, "test", command->test.name);
    emit_text(json, "words", buffer_text(&words));
    end_row(writer);
}

static void write_effect(HtmlWriter *writer, const AnyRecord *record)
{
    const EffectRecord *const effect = &record->effect;
    Buffer *const json = &writer->json;
    emit_raw(json, NULL, "\n{");
    emit_target(writer, effect->target);
    emit_text(json, "op", op_names[effect->op]);
    emit_text(json, "outcome", outcome_names[effect->outcome]);
    emit_printable(json, "test", effect->test.name);
    if (effect->command != NO_COMMAND)
        emit_integer(json, "command", effect->command);
    emit_time(json, "at", effect->at);
    emit_flag(json, "escape", effect->is_escape);
    emit_flag(json, "known", effect->is_known);
    end_row(writer);
}

static void write_change(HtmlWriter *writer, const AnyRecord *record)
{
    AUTO_LIST StringList lines = {0};
    if (writer->options->contents_store)
        describe_contents(writer->options->contents_store, &record->change, &lines);
    if (lines.count == 0)
        return;
    emit_raw(&writer->json, NULL, "\n{");
    emit_target(writer, record->change.path);
    emit_texts(&writer->json, "lines", &lines);
    end_row(writer);
}

static void write_section(HtmlWriter *writer, Section section,
                          void (*write)(HtmlWriter *writer, const AnyRecord *record))
{
    AUTO_CURSOR Cursor cursor = {.run = writer->summary->run, .section = section};
    emit_raw(&writer->json, section_names[section], "[");
    for (const void *record; cursor.run && (record = cursor_next(&cursor));)
        write(writer, record);
    buffer_append_byte(&writer->json, ']');
}

static void emit_description(Buffer *json, const Description *description)
{
    emit_text(json, "target", description->target);
    emit_text(json, "happened", description->happened);
    emit_optional_text(json, "made_by", description->made_by);
    emit_optional_text(json, "test", description->test);
    emit_optional_text(json, "at", description->source);
    emit_optional_text(json, "by", description->command);
    emit_optional_text(json, "accept", description->remedy);
    emit_optional_text(json, "mutant", description->mutant);
}

static void write_escapes(HtmlWriter *writer)
{
    Buffer *const json = &writer->json;
    emit_raw(json, "escapes", "[");
    for (AUTO_ESCAPE_TEXT EscapeText escape = {.summary = writer->summary};
         escape_text_next(&escape);) {
        emit_raw(json, NULL, "\n{");
        emit_description(json, &escape.description);
        emit_flag(json, "known", escape.effect->is_known);
        end_row(writer);
    }
    buffer_append_byte(json, ']');
}

static void write_inputs(HtmlWriter *writer)
{
    Buffer *const json = &writer->json;
    emit_raw(json, "inputs", "[");
    for (AUTO_INPUT_TEXT InputText input = summary_inputs(writer->summary);
         input_text_next(&input);) {
        emit_raw(json, NULL, "\n{");
        emit_description(json, &input.description);
        end_row(writer);
    }
    buffer_append_byte(json, ']');
}

static void write_mutants(HtmlWriter *writer)
{
    Buffer *const json = &writer->json;
    emit_raw(json, "mutants", "[");
    for (size_t i = 1; i < writer->summary->part_count; i++) {
        const SummaryPart *const part = &writer->summary->parts[i];
        emit_raw(json, NULL, "\n{");
        emit_text(json, "name", part->name);
        emit_printable(json, "file", part->mutant->file);
        emit_text(json, "verdict", mutant_verdict_names[part->mutant->verdict]);
        AUTO_FREE char *outcome = describe_verdict(part->mutant);
        emit_text(json, "outcome", outcome);
        emit_raw(json, "edits", "[");
        for (size_t k = 0; k < part->mutant->edits.count; k++)
            emit_record(json, NULL, &edit_schema, &part->mutant->edits.items[k]);
        buffer_append_byte(json, ']');
        end_row(writer);
    }
    buffer_append_byte(json, ']');
    emit_raw(json, "sources", "[");
    for (size_t i = 0; writer->summary->survey && i < writer->summary->survey->sources.count; i++) {
        emit_raw(json, NULL, "\n{");
        emit_members(json, &source_schema, &writer->summary->survey->sources.items[i]);
        end_row(writer);
    }
    buffer_append_byte(json, ']');
}

static void emit_head(Buffer *json, const Summary *summary)
{
    static const char *const grades[] = {
        [GRADE_GOOD] = "good", [GRADE_DOUBTFUL] = "doubtful", [GRADE_BAD] = "bad"};
    AUTO_BUFFER Buffer headline = {0};
    emit_text(json, "grade", grades[summary_headline(summary, &headline)]);
    emit_text(json, "headline", buffer_text(&headline));
    emit_optional_text(json, "command", summary->command);
    emit_printable(json, "root", summary->directories.root);
    emit_printable(json, "started",
                   summary->run ? summary->run->head.started : summary->survey->started);
    if (summary->run) {
        emit_printable(json, "mode", summary->run->head.mode);
        emit_time(json, "seconds", summary->run->head.seconds);
    }
    emit_texts(json, "gaps", &summary->gaps);
    emit_texts(json, "gone", &summary->gone);
}

static void write_data(const Summary *summary, const ReportOptions *options, FILE *out)
{
    HtmlWriter writer = {.summary = summary, .options = options, .out = out};
    emit_raw(&writer.json, NULL, "{");
    emit_head(&writer.json, summary);
    write_escapes(&writer);
    write_inputs(&writer);
    write_mutants(&writer);
    write_section(&writer, SECTION_COMMANDS, write_command);
    write_section(&writer, SECTION_EFFECTS, write_effect);
    write_section(&writer, SECTION_CHANGES, write_change);
    end_row(&writer);
    fputs(buffer_text(&writer.json), out);
    buffer_free(&writer.json);
}

/* Writes the markup up to a slot, and returns what follows that. */
static const char *write_up_to(const char *markup, const char *slot, FILE *out)
{
    const char *const at = strstr(markup, slot);
    if (!at)
        fatal("the HTML page's template has lost a slot");
    fwrite(markup, 1, (size_t)(at - markup), out);
    return at + strlen(slot);
}

void write_html_report(const Summary *summary, const ReportOptions *options, FILE *out)
{
    const char *markup = write_up_to(page_html, "/* STYLE */", out);
    fputs(page_css, out);
    markup = write_up_to(markup, "/* DATA */", out);
    write_data(summary, options, out);
    markup = write_up_to(markup, "/* SCRIPT */", out);
    fputs(page_js, out);
    fputs(markup, out);
}
