#include "base/printable.h"
#include "base/text.h"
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

static void write_incident(const Incident *incident, FILE *out)
{
    fputs("- ", out);
    write_code(incident->target, out);
    fputc(' ', out);
    /* A fate is in our own words, but for a detail such as the name in a DNS query. */
    if (incident->fate[strspn(incident->fate, "abcdefghijklmnopqrstuvwxyz0123456789 ,()")])
        write_code(incident->fate, out);
    else
        fputs(incident->fate, out);
    fputc('\n', out);
    write_detail("mutant", incident->mutant, out);
    write_detail("test", incident->test, out);
    if (incident->is_known)
        return;
    write_detail("by", incident->command, out);
    write_detail("accept", incident->remedy, out);
}

static void write_incidents(const Summary *summary, const char *heading, size_t first, size_t count,
                            FILE *out)
{
    if (count == 0)
        return;
    fprintf(out, "\n### %s\n\n", heading);
    for (size_t i = 0; i < MIN(count, MOST_ITEMS); i++)
        write_incident(&summary->incidents[first + i], out);
    write_rest(count, out);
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
    for (size_t i = 0; i < summary->mutant_count; i++) {
        const MutantResult *const mutant = &summary->mutants[i];
        if (!same_text(mutant->verdict, "killed"))
            list_add_owned(&lines, format_text("%s: %s", mutant->verdict, mutant->name));
    }
    write_list("Mutants that were not killed", &lines, out);
}

int write_markdown_report(const Summary *summary, const ReportOptions *options, FILE *out,
                          Error *error)
{
    (void)options;
    (void)error;
    AUTO_BUFFER Buffer headline = {0};
    summary_headline(summary, &headline);
    fprintf(out, "## unscathed: %s\n", buffer_text(&headline));
    if (summary_is_incomplete(summary))
        fprintf(out, "\n> [!CAUTION]\n> This run does not show that the suite is clean: %s.\n",
                summary->shortfall ? summary->shortfall : "it has gaps");
    if (summary->command) {
        fputs("\nCommand: ", out);
        write_code(summary->command, out);
        fputc('\n', out);
    }
    const size_t fresh = summary->count - summary->known_count;
    write_incidents(summary, summary->known_count > 0 ? "New escapes" : "Escapes", 0, fresh, out);
    write_list("Gaps, which could hide an escape", &summary->gaps, out);
    write_list("Processes that outlived the suite", &summary->leaks, out);
    write_survivors(summary, out);
    write_list("Known escapes that are gone", &summary->gone, out);
    write_incidents(summary, "Known escapes", fresh, summary->known_count, out);
    return 0;
}
