#include "report/proposal.h"

#include "analysis/gather.h"
#include "analysis/suggested_rules.h"
#include "base/text.h"

enum {
    MOST_ENTRIES = 50
};

static bool is_covered(const json_t *effect, const void *suggested)
{
    return suggested_covers(suggested, effect);
}

/* Files with random names are one entry, as they are one rule. */
static void join_alike(Findings *findings)
{
    Map firsts = {0};
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        Finding *const finding = findings->items[i];
        AUTO_FREE char *key =
            format_text("%u %s", finding->ops, finding->accept ? finding->accept : finding->target);
        Finding *const first = map_get(&firsts, text_key(key));
        if (!first) {
            map_put(&firsts, text_key(key), finding);
            findings->items[kept++] = finding;
            continue;
        }
        finding_add_culprits(first, finding);
        finding_free(finding);
    }
    findings->count = kept;
    map_free(&firsts, NULL);
}

static void append_finding(Buffer *out, const RunDirectories *directories, const Finding *finding)
{
    buffer_append_text(out, "\n# ");
    append_target(out, directories, finding->target);
    if (finding->is_only_container) {
        buffer_printf(out, ": %zu entries in it ", finding_weight(finding));
        action_describe_many(out, &finding->action);
    } else {
        buffer_append_byte(out, ' ');
        action_describe(out, &finding->action, finding->target);
    }
    const char *last = NULL;
    for (size_t i = 0; i < finding->culprit_count; i++) {
        const char *const test = finding->culprits[i].test;
        if (!test || same_optional(test, last))
            continue;
        buffer_append_text(out, "\n#   in ");
        append_printable(out, test);
        last = test;
    }
    /* Only `live` lets the arm through to a socket, and it lets the audit through too. */
    if (finding->accept && !finding->denial)
        buffer_printf(out, "\n# %s %s",
                      finding->action.harm == HARM_COMMUNICATES ? "live" : "allow",
                      finding->accept);
    buffer_append_byte(out, '\n');
}

static void append_findings(Buffer *out, const RunDirectories *directories,
                            const Findings *findings)
{
    if (findings->count > 0)
        buffer_append_text(out, "\n# The rest are escapes. Fix each test, or take the # off its "
                                "rule if that is intended.\n");
    for (size_t i = 0; i < findings->count && i < MOST_ENTRIES; i++)
        append_finding(out, directories, findings->items[i]);
    if (findings->count > MOST_ENTRIES)
        buffer_printf(out, "\n# And %zu more, which 'unscathed report --all' lists.\n",
                      findings->count - MOST_ENTRIES);
}

static void append_rules(Buffer *out, const StringList *patterns, bool is_partial)
{
    buffer_append_text(out, "# What the tests may change. All else but temp space is protected.\n"
                            "# 'unscathed explain PATH' tells which line applies to a path.\n");
    if (is_partial)
        buffer_append_text(out, "\n# PARTIAL: the suite failed, so some of it may not have run.\n");
    if (patterns->count > 0)
        buffer_append_text(out, "\n# Output\n");
    for (size_t i = 0; i < patterns->count; i++)
        buffer_printf(out, "allow %s\n", patterns->items[i]);
}

int proposal_make(const Inventory *inventory, bool is_partial, Proposal *proposal, Error *error)
{
    AUTO_RUN_DIRECTORIES RunDirectories directories = run_directories_read(inventory->head);
    SuggestedRules suggested = {.directories = &directories};
    const FindingsQuery query = {.directories = &directories,
                                 .most = SIZE_MAX,
                                 .excuses = is_covered,
                                 .context = &suggested};
    AUTO_FINDINGS Findings findings = {0};
    int result = suggested_gather(&suggested, inventory, error);
    if (result == 0)
        result = findings_gather(inventory, &query, &findings, error);
    join_alike(&findings);
    append_rules(&proposal->text, &suggested.patterns, is_partial);
    append_findings(&proposal->text, &directories, &findings);
    proposal->rule_count = suggested.patterns.count;
    proposal->escape_count = findings.count;
    suggested_free(&suggested);
    return result;
}
