#include "base/printable.h"
#include "base/text.h"
#include "report/formats.h"

enum {
    MOST_LINES = 50 /* for one case; CI systems refuse very long texts */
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
    const char *file;
    Buffer text;
    size_t lines;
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
    if (!map_contains(cases, text_key(name)))
        map_put(cases, text_key(name), NEW(Case));
    return map_get(cases, text_key(name));
}

static void add_line(Case *item, CaseResult result, const char *text)
{
    if (result > item->result) {
        item->result = result;
        replace_text(&item->message, copy_prefix(text, strcspn(text, "\n")));
    }
    if (item->lines++ < MOST_LINES)
        buffer_printf(&item->text, "- %s\n", text);
}

static void add_incident(Map *cases, const Incident *incident)
{
    const char *const test = incident->test ? incident->test : "(outside any test)";
    Case *const item = case_named(cases, incident->mutant ? incident->mutant : test);
    AUTO_BUFFER Buffer text = {0};
    buffer_append_text(&text, incident->is_known ? "known: " : "");
    incident_describe(incident, "\n  ", &text);
    add_line(item, incident->is_known ? CASE_SKIPPED : CASE_FAILED, buffer_text(&text));
    if (!item->file)
        item->file = incident->file;
}

static void gather_cases(const Summary *summary, Map *cases)
{
    for (size_t i = 0; i < summary->mutant_count; i++)
        case_named(cases, summary->mutants[i].name);
    for (size_t i = 0; i < summary->count; i++)
        add_incident(cases, &summary->incidents[i]);
    for (size_t i = 0; i < summary->mutant_count; i++) {
        const MutantResult *const mutant = &summary->mutants[i];
        AUTO_FREE char *text = format_text("not killed: %s", mutant->verdict);
        if (!same_text(mutant->verdict, "killed"))
            add_line(case_named(cases, mutant->name), CASE_FAILED, text);
    }
    for (size_t i = 0; i < summary->gaps.count; i++)
        add_line(case_named(cases, "(gaps)"), CASE_ERROR, summary->gaps.items[i]);
    if (summary->shortfall)
        add_line(case_named(cases, "(unfinished)"), CASE_ERROR, summary->shortfall);
    if (map_count(cases) == 0)
        case_named(cases, "no escapes");
}

static void write_case(const char *name, const Case *item, FILE *out)
{
    static const char *const elements[CASE_RESULT_COUNT] = {
        [CASE_SKIPPED] = "skipped", [CASE_ERROR] = "error", [CASE_FAILED] = "failure"};
    AUTO_FREE char *file = printable_copy(item->file);
    fputs("<testcase classname=\"unscathed\"", out);
    write_attribute("name", name, out);
    if (file)
        write_attribute("file", file, out);
    if (item->result == CASE_PASSED) {
        fputs("/>\n", out);
        return;
    }
    fprintf(out, "><%s", elements[item->result]);
    write_attribute("message", item->message, out);
    fputc('>', out);
    write_escaped(buffer_text(&item->text), out);
    if (item->lines > MOST_LINES)
        fprintf(out, "and %zu more\n", item->lines - MOST_LINES);
    fprintf(out, "</%s></testcase>\n", elements[item->result]);
}

static void free_case(void *value)
{
    Case *const item = value;
    free(item->message);
    buffer_free(&item->text);
    free(item);
}

int write_junit_report(const Summary *summary, const ReportOptions *options, FILE *out,
                       Error *error)
{
    (void)options;
    (void)error;
    Map cases = {0};
    gather_cases(summary, &cases);
    size_t counts[CASE_RESULT_COUNT] = {0};
    for (const MapEntry *entry = map_first(&cases); entry; entry = map_next(entry))
        counts[((const Case *)map_value(entry))->result]++;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite "
            "name=\"unscathed\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            map_count(&cases), counts[CASE_FAILED], counts[CASE_ERROR], counts[CASE_SKIPPED]);
    for (const MapEntry *entry = map_first(&cases); entry; entry = map_next(entry))
        write_case(map_key_text(entry), map_value(entry), out);
    fputs("</testsuite>\n</testsuites>\n", out);
    map_free(&cases, free_case);
    return 0;
}
