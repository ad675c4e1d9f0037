#include "report/proposal.h"

#include "analysis/findings.h"
#include "analysis/suggested_rules.h"
#include "base/text.h"

enum {
    MOST_ENTRIES = 50
};

static bool is_covered(const EffectRecord *effect, const void *suggested)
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
        describe_like_effects(out, finding->culprits);
    } else {
        buffer_append_byte(out, ' ');
        describe_effect(out, finding->culprits, &finding->details);
    }
    const char *last = NULL;
    for (size_t i = 0; i < finding->culprit_count; i++) {
        const char *const test = finding->culprits[i].test.name;
        if (!test || same_optional(test, last))
            continue;
        buffer_append_text(out, "\n#   in ");
        append_printable(out, test);
        last = test;
    }
    /* Only `live` lets the arm through to a socket, and it lets the audit through too. */
    if (finding->accept && !finding->denial)
        buffer_printf(out, "\n# %s %s",
                      harm_of(finding->culprits) == HARM_COMMUNICATES ? "live" : "allow",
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

void proposal_make(Run *run, bool is_partial, Proposal *proposal)
{
    const RunDirectories directories = {.root = run->head.root, .home = run->head.home};
    SuggestedRules suggested = {.directories = &directories};
    const FindingsQuery query = {
        .directories = &directories, .most = SIZE_MAX, .excuse = {is_covered, &suggested}};
    AUTO_FINDINGS Findings findings;
    AUTO_RUN_ESCAPES RunEscapes escapes;
    suggested_gather(&suggested, run);
    run_escapes_load(run, query.excuse, &escapes);
    findings_gather(run, &query, &findings);
    join_alike(&findings);
    append_rules(&proposal->text, &suggested.patterns, is_partial);
    append_findings(&proposal->text, &directories, &findings);
    proposal->rule_count = suggested.patterns.count;
    proposal->escape_count = escapes.new_count;
    suggested_free(&suggested);
}
