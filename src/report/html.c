#include "base/printable.h"
#include "base/text.h"
#include "report/contents.h"
#include "report/formats.h"
#include "store/field.h"
#include "store/json_emit.h"

/* The make rule in local.mk turns each source in html/ into a list of bytes. */
static const unsigned char page_markup[] = {
#include <src/report/page.html.inc>
    0};
static const unsigned char page_style[] = {
#include <src/report/page.css.inc>
    0};
static const unsigned char page_script[] = {
#include <src/report/page.js.inc>
    0};

typedef struct {
    const Summary *summary;
    const ReportOptions *options;
    FILE *out;
    Buffer json; /* what has not been written yet */
} HtmlWriter;

/* Without a '<', nothing in the data can end its element. Keeps the last byte, for emit.h. */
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

static void emit_printable(Buffer *out, const json_t *object, const char *key)
{
    AUTO_FREE char *bytes = field_bytes(object, key);
    AUTO_FREE char *text = printable_copy(bytes);
    emit_optional_text(out, key, text);
}

static void emit_number(Buffer *out, const json_t *object, const char *key)
{
    const json_t *const value = json_object_get(object, key);
    AUTO_FREE char *text = format_text("%.15g", json_number_value(value));
    if (json_is_number(value))
        emit_raw(out, key, text);
}

static void emit_target(HtmlWriter *writer, const json_t *object, const char *key)
{
    AUTO_FREE char *target = field_bytes(object, key);
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &writer->summary->directories, target ? target : "unknown");
    emit_text(&writer->json, "target", buffer_text(&text));
}

static void write_command(const json_t *command, void *context)
{
    HtmlWriter *const writer = context;
    Buffer *const json = &writer->json;
    AUTO_LIST StringList argv = {0};
    AUTO_BUFFER Buffer words = {0};
    field_list(command, "argv", &argv);
    append_shell_words(&words, &argv);
    emit_raw(json, NULL, "\n{");
    emit_number(json, command, "id");
    emit_number(json, command, "parent");
    emit_number(json, command, "began");
    emit_number(json, command, "ended");
    emit_printable(json, command, "outcome");
    emit_printable(json, command, "test");
    emit_text(json, "words", buffer_text(&words));
    end_row(writer);
}

static void write_effect(const json_t *effect, void *context)
{
    HtmlWriter *const writer = context;
    Buffer *const json = &writer->json;
    emit_raw(json, NULL, "\n{");
    emit_target(writer, effect, "target");
    emit_printable(json, effect, "op");
    emit_printable(json, effect, "outcome");
    emit_printable(json, effect, "test");
    emit_number(json, effect, "command");
    emit_number(json, effect, "at");
    emit_flag(json, "escape", field_is_true(effect, "escape"));
    emit_flag(json, "known", field_is_true(effect, "known"));
    end_row(writer);
}

static void write_change(const json_t *change, void *context)
{
    HtmlWriter *const writer = context;
    AUTO_LIST StringList lines = {0};
    describe_contents(writer->options->contents_store, change, &lines);
    if (lines.count == 0)
        return;
    emit_raw(&writer->json, NULL, "\n{");
    emit_target(writer, change, "path");
    emit_texts(&writer->json, "lines", &lines);
    end_row(writer);
}

static int write_section(HtmlWriter *writer, Section section, ElementVisitor *visit, Error *error)
{
    const Inventory *const inventory = writer->summary->inventory;
    emit_raw(&writer->json, section_name(section), "[");
    const int result =
        inventory && visit ? inventory_visit(inventory, section, visit, writer, error) : 0;
    buffer_append_byte(&writer->json, ']');
    return result;
}

static void write_incidents(HtmlWriter *writer)
{
    Buffer *const json = &writer->json;
    emit_raw(json, "escapes", "[");
    for (size_t i = 0; i < writer->summary->count; i++) {
        const Incident *const incident = &writer->summary->incidents[i];
        emit_raw(json, NULL, "\n{");
        emit_text(json, "target", incident->target);
        emit_text(json, "fate", incident->fate);
        emit_optional_text(json, "test", incident->test);
        emit_optional_text(json, "by", incident->command);
        emit_optional_text(json, "accept", incident->remedy);
        emit_optional_text(json, "mutant", incident->mutant);
        emit_flag(json, "known", incident->is_known);
        end_row(writer);
    }
    buffer_append_byte(json, ']');
}

static void write_mutants(HtmlWriter *writer)
{
    Buffer *const json = &writer->json;
    emit_raw(json, "mutants", "[");
    for (size_t i = 0; i < writer->summary->mutant_count; i++) {
        const MutantResult *const mutant = &writer->summary->mutants[i];
        emit_raw(json, NULL, "\n{");
        emit_text(json, "name", mutant->name);
        emit_optional_text(json, "file", mutant->file);
        emit_text(json, "verdict", mutant->verdict);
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
    emit_printable(json, summary->head, "mode");
    emit_printable(json, summary->head, "root");
    emit_printable(json, summary->head, "started");
    emit_number(json, summary->head, "seconds");
    emit_texts(json, "gaps", &summary->gaps);
    emit_texts(json, "gone", &summary->gone);
}

static int write_data(const Summary *summary, const ReportOptions *options, FILE *out, Error *error)
{
    HtmlWriter writer = {.summary = summary, .options = options, .out = out};
    emit_raw(&writer.json, NULL, "{");
    emit_head(&writer.json, summary);
    write_incidents(&writer);
    write_mutants(&writer);
    const bool is_sound = write_section(&writer, SECTION_COMMANDS, write_command, error) == 0 &&
                          write_section(&writer, SECTION_EFFECTS, write_effect, error) == 0 &&
                          write_section(&writer, SECTION_CHANGES,
                                        options->contents_store ? write_change : NULL, error) == 0;
    end_row(&writer);
    fputs(buffer_text(&writer.json), out);
    buffer_free(&writer.json);
    return is_sound ? 0 : -1;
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

int write_html_report(const Summary *summary, const ReportOptions *options, FILE *out, Error *error)
{
    const char *markup = write_up_to((const char *)page_markup, "/* STYLE */", out);
    fputs((const char *)page_style, out);
    markup = write_up_to(markup, "/* DATA */", out);
    if (write_data(summary, options, out, error) < 0)
        return -1;
    markup = write_up_to(markup, "/* SCRIPT */", out);
    fputs((const char *)page_script, out);
    fputs(markup, out);
    return 0;
}
