#include "base/printable.h"
#include "base/text.h"
#include "report/escape_text.h"
#include "report/formats.h"

#include <sys/param.h>

/* GitHub drops a job summary of more than 1 MiB. */
enum {
    MOST_ITEMS = 50,
    LONGEST_TEXT = 500,
};

/* Nothing in a code span is markup, a link or a mention. That holds in lists, but not in tables. */
static void write_code(const char *text, FILE *out)
{
    AUTO_BUFFER Buffer code = {0};
    buffer_append_text(&code, text);
    shorten_printable(&code, LONGEST_TEXT);
    const char *const shown = buffer_text(&code);
    AUTO_BUFFER Buffer fence = {0};
    do
        buffer_append_byte(&fence, '`');
    while (strstr(shown, buffer_text(&fence)));
    const char *const pad = fence.length > 1 || !*shown ? " " : "";
    fprintf(out, "%s%s%s%s%s", buffer_text(&fence), pad, shown, pad, buffer_text(&fence));
}

static void write_detail(const char *label, const char *text, FILE *out)
{
    if (!text)
        return;
    fprintf(out, "  - %s ", label);
    write_code(text, out);
    fputc('\n', out);
}

static void write_rest(size_t count, FILE *out)
{
    if (count > MOST_ITEMS)
        fprintf(out, "- and %zu more\n", count - MOST_ITEMS);
}

static void write_item(const Description *item, bool is_brief, FILE *out)
{
    fputs("- ", out);
    write_code(item->target, out);
    fputc(' ', out);
    /* This is in our own words, but for a detail such as the name in a DNS query. */
    if (item->happened[strspn(item->happened, "abcdefghijklmnopqrstuvwxyz0123456789 ,()")])
        write_code(item->happened, out);
    else
        fputs(item->happened, out);
    fputc('\n', out);
    write_detail("mutant", item->mutant, out);
    write_detail("made by", item->made_by, out);
    write_detail("test", item->test, out);
    if (is_brief)
        return;
    write_detail("at", item->source, out);
    write_detail("by", item->command, out);
    write_detail("accept", item->remedy, out);
}

static void write_escapes(const Summary *summary, const char *heading, Rank first, size_t count,
                          FILE *out)
{
    if (count > 0)
        fprintf(out, "\n### %s\n\n", heading);
    AUTO_ESCAPE_TEXT EscapeText escape = {.summary = summary, .rank = first};
    for (size_t i = 0; i < MIN(count, MOST_ITEMS) && escape_text_next(&escape); i++)
        write_item(&escape.description, escape.effect->is_known, out);
    write_rest(count, out);
}

static void write_inputs(const Summary *summary, FILE *out)
{
    if (summary->input_count > 0)
        fputs("\n### Inputs from the machine and from other tests\n\n", out);
    AUTO_INPUT_TEXT InputText input = summary_inputs(summary);
    for (size_t i = 0; i < MOST_ITEMS && input_text_next(&input); i++)
        write_item(&input.description, false, out);
    write_rest(summary->input_count, out);
}

static void write_list(const char *heading, const StringList *lines, FILE *out)
{
    if (lines->count > 0)
        fprintf(out, "\n### %s\n\n", heading);
    for (size_t i = 0; i < MIN(lines->count, MOST_ITEMS); i++) {
        fputs("- ", out);
        write_code(lines->items[i], out);
        fputc('\n', out);
    }
    write_rest(lines->count, out);
}

static void write_survivors(const Summary *summary, FILE *out)
{
    AUTO_LIST StringList lines = {0};
    for (size_t i = 1; i < summary->part_count; i++) {
        const SummaryPart *const part = &summary->parts[i];
        /* Most guards are never tripped. */
        if (part->mutant->verdict == MUTANT_KILLED ||
            (summary->survey->is_of_guards && part->mutant->verdict == MUTANT_NOT_COVERED))
            continue;
        AUTO_FREE char *reason = printable_copy(part->mutant->reason);
        list_add_owned(&lines,
                       format_text("%s: %s%s%s%s", mutant_verdict_names[part->mutant->verdict],
                                   part->name, part->mutant->is_known ? " (known)" : "",
                                   reason ? "; " : "", reason ? reason : ""));
    }
    write_list("Mutants that were not killed", &lines, out);
}

void write_markdown_report(const Summary *summary, const ReportOptions *options, FILE *out)
{
    (void)options;
    AUTO_BUFFER Buffer headline = {0};
    summary_headline(summary, &headline);
    fprintf(out, "## unscathed: %s\n", buffer_text(&headline));
    if (summary_is_incomplete(summary))
        fprintf(out, "\n> [!CAUTION]\n> This run does not show that the suite is clean: %s.\n",
                summary_shortfall(summary) ? summary_shortfall(summary) : "it has gaps");
    if (summary->command) {
        fputs("\nCommand: ", out);
        write_code(summary->command, out);
        fputc('\n', out);
    }
    write_escapes(summary, summary->known_count > 0 ? "New escapes" : "Escapes", 0,
                  summary->new_count, out);
    write_list("Gaps, which could hide an escape", &summary->gaps, out);
    write_list("Processes that outlived the suite", &summary->leaks, out);
    write_inputs(summary, out);
    write_survivors(summary, out);
    write_list("Known escapes that are gone", &summary->gone, out);
    write_escapes(summary, "Known escapes", FIRST_KNOWN_RANK, summary->known_count, out);
}
