#include "report/proposal.h"

#include "analysis/findings.h"
#include "base/pathname.h"
#include "base/text.h"

enum {
    MOST_ENTRIES = 50
};

/* The rules that `init` writes without asking. */
typedef struct {
    SuggestedRules *suggested;
    Map patterns;
    Tally parents; /* the directories above their targets, which a rule lets a run make */
} OutputRules;

static void gather_output(OutputRules *rules)
{
    FOR_EACH_ESCAPE (effect, rules->suggested->run) {
        if (effect->outcome != OUTCOME_SHADOWED)
            continue;
        const SuggestedRule rule = suggested_rule(rules->suggested, effect);
        AUTO_FREE char *pattern = rule.pattern;
        if (!pattern || !rule.is_output)
            continue;
        map_intern(&rules->patterns, pattern);
        AUTO_FREE char *above = copy_text(effect->target);
        while (path_climb(above) && tally_add(&rules->parents, text_key(above)))
            continue;
    }
}

static bool is_covered(const EffectRecord *effect, const void *context)
{
    const OutputRules *const rules = context;
    AUTO_FREE char *pattern = suggested_rule(rules->suggested, effect).pattern;
    return (pattern && map_contains(&rules->patterns, text_key(pattern))) ||
           (effect->op == OP_MKDIR && !effect->is_denied &&
            tally_find(&rules->parents, text_key(effect->target)) != NOT_TALLIED);
}

/* Files with random names are one entry, as they are one rule. */
static void join_alike(Findings *findings, const Identities *identities)
{
    Map firsts = {0};
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        Finding *const finding = findings->items[i];
        AUTO_FREE char *target = finding->target[0] == '/'
                                     ? identity_of_target(identities, finding->target)
                                     : copy_text(finding->target);
        AUTO_FREE char *key = format_text("%u %s", finding->ops, target);
        Finding *const first = map_get(&firsts, text_key(key));
        if (!first) {
            map_put(&firsts, text_key(key), finding);
            findings->items[kept++] = finding;
            continue;
        }
        finding_add_culprits(first, finding);
        list_add_all(&first->accepts, &finding->accepts);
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
    for (size_t i = 0; i < finding->accepts.count; i++) {
        const char *const line = finding->accepts.items[i];
        if (harm_of(finding->culprits) == HARM_COMMUNICATES)
            buffer_printf(out, "\n# live%s", strchrnul(line, ' '));
        else
            buffer_printf(out, "\n# %s", line);
    }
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

static void append_lines(Buffer *out, const char *comment, const char *option,
                         const StringList *values)
{
    if (values->count > 0)
        buffer_printf(out, "\n# %s\n", comment);
    for (size_t i = 0; i < values->count; i++)
        buffer_printf(out, "%s %s\n", option, values->items[i]);
}

static void append_rules(Proposal *proposal, const Map *patterns)
{
    Buffer *const out = &proposal->text;
    for (const MapEntry *entry = map_first(patterns); entry; entry = map_next(entry))
        list_add(&proposal->rules, map_key_text(entry));
    list_sort(&proposal->rules);
    buffer_append_text(out, "# What the tests may change. All else but temp space is protected.\n"
                            "# 'unscathed explain PATH' tells which line applies to a path.\n");
    if (proposal->is_partial)
        buffer_append_text(out, "\n# PARTIAL: the suite failed, so some of it may not have run.\n");
    append_lines(out, "Output", "allow", &proposal->rules);
    append_lines(out, "These names differ from one run to the next. This allows nothing.",
                 "generated", &proposal->generated);
    append_lines(out,
                 "The tests also pass with an empty directory here. That cures the escapes below "
                 "it,\n# but only under unscathed.",
                 "# scratch", &proposal->scratch);
}

void proposal_make(Run *run, Proposal *proposal)
{
    const RunDirectories directories = {.root = run->head.root, .home = run->head.home};
    AUTO_IDENTITIES Identities identities;
    identities_load(run, IDENTITY_CURRENT, &identities);
    AUTO_SUGGESTED_RULES SuggestedRules suggested = {&directories, &identities, .run = run};
    OutputRules rules = {.suggested = &suggested};
    gather_output(&rules);

    const FindingsQuery query = {&directories, SIZE_MAX, {is_covered, &rules}, &suggested};
    AUTO_FINDINGS Findings findings;
    AUTO_RUN_ESCAPES RunEscapes escapes;
    CommandTree commands = {0};
    run_escapes_load(run, query.excuse, &escapes);
    findings_gather(run, &query, &findings);
    join_alike(&findings, &identities);
    command_tree_load(&commands, run);
    advice_gather(run, &commands, query.excuse, &proposal->advice);
    for (size_t i = 0; i < run->head.directories.count; i++)
        proposal->directory_count +=
            tally_find(&rules.parents, text_key(run->head.directories.items[i])) == NOT_TALLIED;

    append_rules(proposal, &rules.patterns);
    append_findings(&proposal->text, &directories, &findings);
    proposal->escape_count = escapes.new_count;
    command_tree_free(&commands);
    map_free(&rules.patterns, NULL);
    tally_free(&rules.parents);
}

bool proposal_add_caches(Proposal *proposal, const Proposal *in_empty_home)
{
    AUTO_LIST StringList caches = {0};
    for (size_t i = 0; i < in_empty_home->rules.count; i++) {
        const char *const rule = in_empty_home->rules.items[i];
        if (after_prefix(rule + (*rule == '"'), "~/"))
            list_add(&caches, rule);
    }
    append_lines(&proposal->text, "Output in a home that lacks it", "allow", &caches);
    list_add_all(&proposal->rules, &caches);
    return caches.count > 0;
}

void proposal_free(Proposal *proposal)
{
    list_free(&proposal->rules);
    list_free(&proposal->generated);
    list_free(&proposal->scratch);
    buffer_free(&proposal->text);
    advice_free(&proposal->advice);
}
