#include "base/printable.h"
#include "base/text.h"
#include "report/escape_text.h"
#include "report/formats.h"

enum {
    /* CI systems refuse very long texts and files. */
    MOST_LINES = 50, /* for one case */
    MOST_CASES = 10000,
    MOST_TEXT = 32 * 1024 * 1024, /* beyond it, a case gets only its first line */
};

/* In rising order of weight. */
typedef enum {
    CASE_PASSED,
    CASE_SKIPPED,
    CASE_ERROR,
    CASE_FAILED,
    CASE_RESULT_COUNT,
} CaseResult;

typedef struct {
    CaseResult result;
    char *message;
    char *file; /* printable */
    Buffer text;
    size_t lines;
    size_t lines_left_out;
} Case;

/* `text` is printable, but for line ends. */
static void write_escaped(const char *text, FILE *out)
{
    for (; *text; text++) {
        /* U+FFFE and U+FFFF are no characters to XML, even as references. */
        if (after_prefix(text, "\xef\xbf\xbe") || after_prefix(text, "\xef\xbf\xbf")) {
            fputs("&#xfffd;", out);
            text += 2;
        } else if (strchr("<>&\"", *text)) {
            fprintf(out, "&#%d;", *text);
        } else {
            fputc(*text, out);
        }
    }
}

static void write_attribute(const char *name, const char *value, FILE *out)
{
    fprintf(out, " %s=\"", name);
    write_escaped(value, out);
    fputc('"', out);
}

static Case *case_named(Map *cases, const char *name)
{
    return map_get_or_add(cases, text_key(name), sizeof(Case));
}

static void add_line(Case *item, CaseResult result, const char *text, bool is_short_of_room)
{
    if (result > item->result) {
        item->result = result;
        replace_text(&item->message, copy_prefix(text, strcspn(text, "\n")));
    }
    if (item->lines == MOST_LINES || (item->lines > 0 && is_short_of_room)) {
        item->lines_left_out++;
        return;
    }
    item->lines++;
    buffer_printf(&item->text, "- %s\n", text);
}

static void add_escapes(const Summary *summary, Map *cases)
{
    size_t total = 0;
    for (AUTO_ESCAPE_TEXT EscapeText escape = {.summary = summary}; escape_text_next(&escape);) {
        const char *name = escape.description.test ? escape.description.test : "(outside any test)";
        if (escape.description.mutant)
            name = escape.description.mutant;
        else if (map_count(cases) >= MOST_CASES && !map_contains(cases, text_key(name)))
            name = "(more tests)";
        Case *const item = case_named(cases, name);
        const size_t before = item->text.length;
        AUTO_BUFFER Buffer text = {0};
        buffer_append_text(&text, escape.effect->is_known ? "known: " : "");
        description_append(&escape.description, "\n  ", &text);
        add_line(item, escape.effect->is_known ? CASE_SKIPPED : CASE_FAILED, buffer_text(&text),
                 total > MOST_TEXT);
        total += item->text.length - before;
        if (!item->file)
            item->file = printable_copy(escape.file);
    }
}

/* They fail nothing, so they are the output of a case that passes. */
static void add_inputs(const Summary *summary, Map *cases)
{
    for (AUTO_INPUT_TEXT InputText input = summary_inputs(summary); input_text_next(&input);) {
        AUTO_BUFFER Buffer text = {0};
        description_append(&input.description, "\n  ", &text);
        add_line(case_named(cases, "(inputs)"), CASE_PASSED, buffer_text(&text), false);
    }
}

static void gather_cases(const Summary *summary, Map *cases)
{
    for (size_t i = 1; i < summary->part_count; i++)
        case_named(cases, summary->parts[i].name);
    add_escapes(summary, cases);
    for (size_t i = 1; i < summary->part_count; i++) {
        const SurveyResult *const mutant = summary->parts[i].mutant;
        AUTO_FREE char *verdict = describe_verdict(mutant);
        AUTO_FREE char *text = format_text("not killed: %s", verdict);
        if (mutant->verdict != MUTANT_KILLED)
            add_line(case_named(cases, summary->parts[i].name),
                     is_new_survivor(summary->survey, mutant) ? CASE_FAILED : CASE_SKIPPED, text,
                     false);
    }
    for (size_t i = 0; i < summary->gaps.count; i++)
        add_line(case_named(cases, "(gaps)"), CASE_ERROR, summary->gaps.items[i], false);
    if (summary_shortfall(summary))
        add_line(case_named(cases, "(unfinished)"), CASE_ERROR, summary_shortfall(summary), false);
    if (map_count(cases) == 0)
        case_named(cases, "no escapes");
    add_inputs(summary, cases);
}

static void write_case(const char *name, const Case *item, FILE *out)
{
    static const char *const elements[CASE_RESULT_COUNT] = {[CASE_PASSED] = "system-out",
                                                            [CASE_SKIPPED] = "skipped",
                                                            [CASE_ERROR] = "error",
                                                            [CASE_FAILED] = "failure"};

    fputs("<testcase classname=\"unscathed\"", out);
    write_attribute("name", name, out);
    if (item->file)
        write_attribute("file", item->file, out);
    if (item->lines == 0) {
        fputs("/>\n", out);
        return;
    }
    fprintf(out, "><%s", elements[item->result]);
    if (item->message)
        write_attribute("message", item->message, out);
    fputc('>', out);
    write_escaped(buffer_text(&item->text), out);
    if (item->lines_left_out > 0)
        fprintf(out, "and %zu more\n", item->lines_left_out);
    fprintf(out, "</%s></testcase>\n", elements[item->result]);
}

static void free_case(void *value)
{
    Case *const item = value;
    free(item->message);
    free(item->file);
    buffer_free(&item->text);
    free(item);
}

void write_junit_report(const Summary *summary, const ReportOptions *options, FILE *out)
{
    (void)options;
    Map cases = {0};
    gather_cases(summary, &cases);
    size_t counts[CASE_RESULT_COUNT] = {0};
    for (const MapEntry *entry = map_first(&cases); entry; entry = map_next(entry))
        counts[((const Case *)map_value(entry))->result]++;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite "
            "name=\"unscathed\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            map_count(&cases), counts[CASE_FAILED], counts[CASE_ERROR], counts[CASE_SKIPPED]);
    fprintf(out,
            "<properties><property name=\"escapes\" value=\"%zu\"/><property name=\"known\" "
            "value=\"%zu\"/></properties>\n",
            summary->new_count, summary->known_count);
    for (const MapEntry *entry = map_first(&cases); entry; entry = map_next(entry))
        write_case(map_key_text(entry), map_value(entry), out);
    fputs("</testsuite>\n</testsuites>\n", out);
    map_free(&cases, free_case);
}
