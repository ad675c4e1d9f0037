#include "report/summary.h"

#include "analysis/accept.h"
#include "analysis/command_tree.h"
#include "analysis/identity.h"
#include "base/printable.h"
#include "base/text.h"
#include "report/comparison.h"
#include "report/test_file.h"
#include "report/text_remarks.h"
#include "store/field.h"

#include <inttypes.h>

/* An incident whose fate tells the details of its later escapes too. */
typedef struct {
    size_t index;
    char *target;
    Action action;
} Detailed;

/* One run that is being read. */
typedef struct {
    Summary *summary;
    Identities identities;
    CommandTree command_tree;
    Map seen;           /* from an identity to a Detailed, or to NULL */
    const char *mutant; /* or NULL */
} Reading;

static char *remedy_for(const RunDirectories *directories, const json_t *effect,
                        const Action *action, const char *target)
{
    if (field_is_true(effect, "denied"))
        return NULL;
    AUTO_FREE char *pattern = accept_pattern(directories, target, accept_shape_of(effect, action));
    return pattern ? format_text("allow %s", pattern) : NULL;
}

static void describe_incident(const Reading *reading, const json_t *effect, Incident *incident)
{
    const RunDirectories *const directories = &reading->summary->directories;
    AUTO_FREE char *target = read_target(effect);
    AUTO_FREE char *test = field_bytes(effect, "test");
    const int64_t command = field_integer(effect, "command", 0);
    const RanCommand *const invocation = command_tree_invocation(&reading->command_tree, command);
    Action action;
    action_read(effect, &action);
    incident->op = action.op;
    incident->harm = action.harm;
    incident->test = printable_copy(test);
    if (!reading->mutant)
        incident->remedy = remedy_for(directories, effect, &action, target);
    incident->file = find_test_file(effect, directories->root, invocation ? invocation->cwd : NULL,
                                    &incident->line);
    Buffer text = {0};
    append_target(&text, directories, target);
    incident->target = buffer_take(&text);
    action_describe(&text, &action, target);
    incident->fate = buffer_take(&text);
    if (command_tree_describe(&reading->command_tree, command, &text))
        incident->command = buffer_take(&text);
    else
        incident->command = printable_copy(field_text(effect, "by"));
    action_free(&action);
}

/* Returns NULL for an escape that has no detail. */
static Detailed *begin_details(size_t index, const json_t *effect)
{
    if (!field_text(effect, "detail"))
        return NULL;
    Detailed *const detailed = NEW(Detailed);
    *detailed = (Detailed){.index = index, .target = read_target(effect)};
    action_read(effect, &detailed->action);
    return detailed;
}

static void add_detail(Summary *summary, Detailed *detailed, const json_t *effect)
{
    AUTO_FREE char *target = read_target(effect);
    if (!detailed || !same_text(target, detailed->target)) /* all pids have one identity */
        return;
    Buffer fate = {0};
    action_add_detail(&detailed->action, effect);
    action_describe(&fate, &detailed->action, target);
    replace_text(&summary->incidents[detailed->index].fate, buffer_take(&fate));
}

static void free_detailed(void *value)
{
    Detailed *const detailed = value;
    if (!detailed)
        return;
    free(detailed->target);
    action_free(&detailed->action);
    free(detailed);
}

static void read_effect(const json_t *effect, void *context)
{
    Reading *const reading = context;
    Summary *const summary = reading->summary;
    if (!field_is_true(effect, "escape"))
        return;
    AUTO_FREE char *identity = identity_of_effect(&reading->identities, effect);
    const bool is_known = field_is_true(effect, "known");
    /* Shards can have had different baselines, and a known escape must not hide a new one. */
    AUTO_FREE char *key = format_text("%d%s", is_known, identity);
    if (map_contains(&reading->seen, text_key(key))) {
        add_detail(summary, map_get(&reading->seen, text_key(key)), effect);
        return;
    }
    map_put(&reading->seen, text_key(key), begin_details(summary->count, effect));
    Incident incident = {.identity = take_text(&identity),
                         .is_known = is_known,
                         .order = summary->count,
                         .mutant = reading->mutant};
    describe_incident(reading, effect, &incident);
    APPEND(summary->incidents, summary->count, incident);
    summary->known_count += is_known;
}

static void read_gap(const json_t *gap, void *context)
{
    const Reading *const reading = context;
    const char *const kind = field_text(gap, "kind");
    AUTO_FREE char *detail = field_bytes(gap, "detail");
    AUTO_FREE char *text = format_text("%s: %s%s%s", kind ? kind : "unknown", detail ? detail : "",
                                       reading->mutant ? ", with the mutant " : "",
                                       reading->mutant ? reading->mutant : "");
    list_add_owned(&reading->summary->gaps, printable_copy(text));
}

static void read_leftover(const json_t *leftover, void *context)
{
    const Reading *const reading = context;
    AUTO_FREE char *test = field_bytes(leftover, "test");
    const char *const target = field_text(leftover, "target");
    if (!target || !after_prefix(target, "pid:") || !warns_of_leaks(reading->summary->head))
        return;
    Buffer text = {0};
    if (!command_tree_describe(&reading->command_tree, field_integer(leftover, "command", 0),
                               &text))
        append_printable(&text, target);
    buffer_append_text(&text, test ? ", from the test " : "");
    append_printable(&text, test ? test : "");
    list_add_owned(&reading->summary->leaks, buffer_take(&text));
}

static void note_start(const json_t *command, void *has_started)
{
    *(bool *)has_started |= same_optional(field_text(command, "outcome"), "ran");
}

/* A suite that fails on the escapes that it was refused has been told of already. */
static const char *find_shortfall(const Summary *summary, bool has_started)
{
    const int64_t code = field_integer(json_object_get(summary->head, "exit"), "code", -1);
    if (field_is_true(summary->head, "timed_out"))
        return "the suite timed out";
    if (code == 0)
        return NULL;
    if (!has_started)
        return "the suite never started";
    return summary->count > summary->known_count
               ? NULL
               : "the suite failed, so some of it may not have run";
}

static void reading_free(Reading *reading)
{
    identities_free(&reading->identities);
    command_tree_free(&reading->command_tree);
    map_free(&reading->seen, free_detailed);
}
#define AUTO_READING __attribute__((cleanup(reading_free)))

static void read_head(Summary *summary, const json_t *head)
{
    summary->head = head;
    summary->directories = run_directories_read(head);
    AUTO_LIST StringList argv = {0};
    Buffer command = {0};
    field_list(head, "argv", &argv);
    append_shell_words(&command, &argv);
    summary->command = argv.count > 0 ? buffer_take(&command) : NULL;
    describe_gone(head, &summary->gone);
}

static int compare_incidents(const void *left_item, const void *right_item)
{
    const Incident *const left = left_item;
    const Incident *const right = right_item;
    if (left->is_known != right->is_known)
        return left->is_known - right->is_known;
    if (left->harm != right->harm)
        return left->harm < right->harm ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static void sort_incidents(Summary *summary)
{
    if (summary->count > 1)
        qsort(summary->incidents, summary->count, sizeof(Incident), compare_incidents);
}

int summarize_inventory(Summary *summary, const Inventory *inventory, Error *error)
{
    AUTO_READING Reading reading = {.summary = summary};
    bool has_started = false;
    summary->inventory = inventory;
    read_head(summary, inventory->head);
    if (identities_load(&reading.identities, inventory, error) < 0 ||
        command_tree_load(&reading.command_tree, inventory, error) < 0 ||
        run_directories_load_sentinels(&summary->directories, inventory, error) < 0 ||
        inventory_visit(inventory, SECTION_EFFECTS, read_effect, &reading, error) < 0 ||
        inventory_visit(inventory, SECTION_LEFTOVERS, read_leftover, &reading, error) < 0 ||
        inventory_visit(inventory, SECTION_COMMANDS, note_start, &has_started, error) < 0 ||
        inventory_visit(inventory, SECTION_GAPS, read_gap, &reading, error) < 0)
        return -1;
    summary->shortfall = find_shortfall(summary, has_started);
    sort_incidents(summary);
    return 0;
}

/* `outcome` is the control or a mutant. */
static void read_outcome(Summary *summary, const json_t *outcome, const char *mutant)
{
    AUTO_READING Reading reading = {.summary = summary, .mutant = mutant};
    const json_t *const escapes = json_object_get(outcome, "escapes");
    const json_t *const gaps = json_object_get(outcome, "gaps");
    identities_set_run_directories(&reading.identities, summary->directories.root,
                                   summary->directories.home);
    for (size_t i = 0; i < json_array_size(escapes); i++) {
        const json_t *const escape = json_array_get(escapes, i);
        identities_add_effect(&reading.identities, escape);
        read_effect(escape, &reading);
    }
    for (size_t i = 0; i < json_array_size(gaps); i++)
        read_gap(json_array_get(gaps, i), &reading);
}

/* Each registry has its own "mutation 1", and a report tells mutants apart by name. */
static char *distinct_name(Tally *taken, const json_t *mutant)
{
    AUTO_FREE char *given = printable_copy(field_text(mutant, "name"));
    for (;;) {
        const uint64_t uses = tally_count_at(taken, tally_place(taken, given, strlen(given)));
        if (uses == 1)
            return take_text(&given);
        AUTO_FREE char *numbered = format_text("%s (%" PRIu64 ")", given, uses);
        if (tally_add(taken, numbered, strlen(numbered)))
            return take_text(&numbered);
    }
}

void summarize_survey(Summary *summary, const json_t *survey)
{
    const json_t *const mutants = json_object_get(survey, "mutants");
    read_head(summary, survey);
    read_outcome(summary, json_object_get(survey, "control"), NULL);
    /* No mutant is to blame for what the suite does as it is, and so a survey passes with it. */
    summary->known_count = summary->count;
    for (size_t i = 0; i < summary->count; i++)
        summary->incidents[i].is_known = true;
    Tally names = {0};
    for (size_t i = 0; i < json_array_size(mutants); i++) {
        const json_t *const mutant = json_array_get(mutants, i);
        const MutantResult result = {
            .name = distinct_name(&names, mutant),
            .file = printable_copy(field_text(mutant, "file")),
            .verdict = printable_copy(field_text(mutant, "verdict")),
        };
        APPEND(summary->mutants, summary->mutant_count, result);
        read_outcome(summary, mutant, result.name);
    }
    tally_free(&names);
    const int64_t planned = field_integer(survey, "planned", 0);
    if (planned > (int64_t)summary->mutant_count)
        summary->unjudged_count = (size_t)planned - summary->mutant_count;
    if (summary->unjudged_count > 0)
        summary->shortfall = "the survey is unfinished: some mutants have no verdict";
    sort_incidents(summary);
}

Grade summary_headline(const Summary *summary, Buffer *out)
{
    const size_t fresh = summary->count - summary->known_count;
    const char *const kind = summary->known_count > 0 ? "new " : "";
    const size_t gaps = summary->gaps.count;
    if (fresh > 0)
        buffer_printf(out, "%zu %sescape%s", fresh, kind, plural(fresh));
    else
        buffer_printf(out, "no %sescapes%s", kind, summary_is_incomplete(summary) ? " seen" : "");
    if (summary->known_count > 0)
        buffer_printf(out, ", %zu known", summary->known_count);
    if (gaps > 0)
        buffer_printf(out, ", %zu gap%s", gaps, plural(gaps));
    size_t killed = 0;
    for (size_t i = 0; i < summary->mutant_count; i++)
        killed += same_text(summary->mutants[i].verdict, "killed");
    if (!summary->inventory)
        buffer_printf(out, "; %zu of %zu mutant%s killed", killed, summary->mutant_count,
                      plural(summary->mutant_count));
    if (summary->unjudged_count > 0)
        buffer_printf(out, ", and %zu more without a verdict", summary->unjudged_count);
    const bool has_failed =
        summary->inventory &&
        (summary->shortfall ||
         field_integer(json_object_get(summary->head, "exit"), "code", -1) != 0);
    if (has_failed)
        buffer_printf(out, "; the suite itself %s",
                      summary->shortfall && !strchr(summary->shortfall, ',')
                          ? summary->shortfall + strlen("the suite ")
                          : "failed");
    if (fresh > 0)
        return GRADE_BAD;
    const bool are_all_killed = killed == summary->mutant_count + summary->unjudged_count;
    return gaps > 0 || has_failed || !are_all_killed ? GRADE_DOUBTFUL : GRADE_GOOD;
}

void incident_describe(const Incident *incident, const char *separator, Buffer *out)
{
    const char *const details[][2] = {
        {"mutant", incident->mutant},
        {"test", incident->test},
        {"by", incident->command},
        {"to accept it", incident->remedy},
    };
    buffer_printf(out, "%s %s", incident->target, incident->fate);
    for (size_t i = 0; i < COUNT_OF(details); i++)
        if (details[i][1])
            buffer_printf(out, "%s%s: %s", separator, details[i][0], details[i][1]);
}

static void incident_free(Incident *incident)
{
    free(incident->identity);
    free(incident->target);
    free(incident->fate);
    free(incident->test);
    free(incident->command);
    free(incident->remedy);
    free(incident->file);
}

void summary_free(Summary *summary)
{
    for (size_t i = 0; i < summary->count; i++)
        incident_free(&summary->incidents[i]);
    for (size_t i = 0; i < summary->mutant_count; i++) {
        free(summary->mutants[i].name);
        free(summary->mutants[i].file);
        free(summary->mutants[i].verdict);
    }
    free(summary->incidents);
    free(summary->mutants);
    free(summary->command);
    list_free(&summary->gaps);
    list_free(&summary->gone);
    list_free(&summary->leaks);
    run_directories_free(&summary->directories);
}
