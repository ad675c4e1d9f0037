#include "analysis/baseline.h"

#include "base/pathname.h"
#include "base/text.h"

#include <fnmatch.h>
#include <sys/param.h>

/* obstack's macros mix int and size_t. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
static char *keep_target(Baseline *baseline, const char *target)
{
    if (!baseline->targets)
        obstack_specify_allocation(baseline->targets = NEW(struct obstack), 0, 1, malloc, free);
    return obstack_copy0(baseline->targets, target, strlen(target));
}
#pragma GCC diagnostic pop

static void add_parents(Baseline *baseline, const char *target)
{
    for (const char *end = strrchr(target, '/');
         end && end > target &&
         tally_add(&baseline->parents, (Key){target, (size_t)(end - target)});)
        end = memrchr(target, '/', (size_t)(end - target));
}

static void add_directory(Baseline *baseline, const char *target)
{
    AUTO_FREE char *inside = format_text("%s/", target);
    if (tally_find(&baseline->parents, text_key(target)) == NOT_TALLIED)
        list_add(&baseline->directories, target);
    add_parents(baseline, inside);
}

void baseline_add(Baseline *baseline, const Escape *escape)
{
    AUTO_FREE char *key = escape_key(escape);
    if (!tally_add(&baseline->keys, text_key(key)))
        return;
    Escape kept = *escape;
    kept.target = keep_target(baseline, escape->target);
    kept.test = escape->test ? (char *)map_intern(&baseline->tests, escape->test) : NULL;
    APPEND(baseline->escapes.items, baseline->escapes.count, kept);
    add_parents(baseline, escape->target);
}

void baseline_add_run(Baseline *baseline, Run *run)
{
    /* A baseline file has no mode. It cannot be read by other rules than it was written by. */
    AUTO_IDENTITIES Identities identities;
    identities_load(run, run->head.mode ? baseline->rules : IDENTITY_CURRENT, &identities);
    baseline->rules = identities.rules;
    FOR_EACH_ESCAPE (effect, run) {
        AUTO_ESCAPE Escape plain = escape_of(&identities, effect);
        AUTO_ESCAPE Escape escape = escape_redacted(
            &plain, identities.rules == IDENTITY_CURRENT ? NULL : baseline->redactor);
        baseline_add(baseline, &escape);
    }
    for (size_t i = 0; i < run->head.survivors.count; i++)
        APPEND_COPY(baseline->survivors, survivor_schema, &run->head.survivors.items[i]);
    for (size_t i = 0; i < run->head.directories.count; i++) {
        AUTO_FREE char *target = identity_of_target(&identities, run->head.directories.items[i]);
        add_directory(baseline, target);
    }
}

static Survivor survivor_of(const SurveyResult *mutant)
{
    const EditRecord *const edit = mutant->edits.count > 0 ? mutant->edits.items : &(EditRecord){0};
    return (Survivor){mutant->file, edit->original, edit->replacement, mutant->name};
}

void baseline_add_survey(Baseline *baseline, const Survey *survey)
{
    for (size_t i = 0; i < survey->mutants.count; i++) {
        const SurveyResult *const mutant = &survey->mutants.items[i];
        const Survivor survivor = survivor_of(mutant);
        AUTO_RUN Run run;
        survey_open_run(survey, mutant, &run);
        baseline_add_run(baseline, &run);
        if (mutant->verdict != MUTANT_KILLED && !survey->is_of_guards)
            APPEND_COPY(baseline->survivors, survivor_schema, &survivor);
    }
}

void baseline_mark_survivors(const Baseline *baseline, Survey *survey)
{
    const Survivors *const entries = &baseline->survivors;
    AUTO_FREE bool *is_taken = allocate_zeroed(entries->count + 1, sizeof(bool));
    /* Of mutants that make the same edit in several places, one that kept its name goes first. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < survey->mutants.count; i++) {
            SurveyResult *const mutant = &survey->mutants.items[i];
            const Survivor own = survivor_of(mutant);
            for (size_t k = 0; k < entries->count && is_new_survivor(survey, mutant); k++) {
                const Survivor *const entry = &entries->items[k];
                mutant->is_known =
                    !is_taken[k] && same_optional(entry->file, own.file) &&
                    same_optional(entry->replacement, own.replacement) &&
                    (!entry->original || same_optional(entry->original, own.original)) &&
                    (pass > 0 || same_optional(entry->name, own.name));
                is_taken[k] |= mutant->is_known;
            }
        }
    }
}

/* The keys that redaction gives to the entries that it changes. */
static Tally redacted_keys(const Baseline *baseline, const Redactor *redactor)
{
    Tally keys = {0};
    for (size_t i = 0; redactor && i < baseline->escapes.count; i++) {
        AUTO_ESCAPE Escape escape = escape_redacted(&baseline->escapes.items[i], redactor);
        AUTO_FREE char *key = escape_key(&escape);
        if (compare_escapes(&escape, &baseline->escapes.items[i]) != 0)
            tally_add(&keys, text_key(key));
    }
    return keys;
}

/* The first release gave such a test no name, or that of its file, or a misspelled one. */
static bool is_newly_named(const TestName *test)
{
    return test->name && test->runner &&
           (test->named_by == NAMED_BY_MARKER ||
            !is_one_of(test->runner, "pytest cargo go gtest check cmocka prove automake"));
}

static char *key_without_test(Escape escape)
{
    escape.test = NULL;
    return escape_key(&escape);
}

/* An old entry with no test, or with one that this run does not have, stands for such a test. */
static void excuse_newly_named(const Baseline *baseline, const Identities *identities, Run *run,
                               bool *is_known, bool *was_seen)
{
    Tally offered = {0};
    Tally taken = {0};
    for (size_t i = 0; i < baseline->escapes.count; i++) {
        AUTO_FREE char *key = key_without_test(baseline->escapes.items[i]);
        if (!was_seen[i] || !baseline->escapes.items[i].test)
            tally_add(&offered, text_key(key));
    }
    FOR_EACH_ESCAPE (effect, run) {
        AUTO_ESCAPE Escape escape = escape_of(identities, effect);
        AUTO_FREE char *key = key_without_test(escape);
        if (is_known[effect_cursor.position - 1] || !is_newly_named(&effect->test) ||
            tally_find(&offered, text_key(key)) == NOT_TALLIED)
            continue;
        is_known[effect_cursor.position - 1] = run->head.has_loose_baseline = true;
        tally_add(&taken, text_key(key));
    }
    for (size_t i = 0; i < baseline->escapes.count; i++) {
        AUTO_FREE char *key = key_without_test(baseline->escapes.items[i]);
        was_seen[i] |= tally_find(&taken, text_key(key)) != NOT_TALLIED;
    }
    tally_free(&offered);
    tally_free(&taken);
}

static size_t find_escape(const Baseline *baseline, Escape escape)
{
    AUTO_FREE char *key = escape_key(&escape);
    return tally_find(&baseline->keys, text_key(key));
}

/* Where a file is missing, a program creates it. Where it is there, it opens it or touches it. */
static size_t find_counterpart(const Baseline *baseline, Escape escape)
{
    const bool opens = escape.op == OP_WRITE && !escape.truncates;
    if (escape.appends || (!opens && escape.op != OP_CREATE && escape.op != OP_TIMES))
        return NOT_TALLIED;
    if (escape.op != OP_CREATE)
        return find_escape(baseline, (Escape){OP_CREATE, .test = escape.test, escape.target});
    const size_t index =
        find_escape(baseline, (Escape){OP_WRITE, .test = escape.test, escape.target});
    return index != NOT_TALLIED
               ? index
               : find_escape(baseline, (Escape){OP_TIMES, .test = escape.test, escape.target});
}

/* Returns the place of the entry that excuses it, or NOT_TALLIED. */
static size_t find_entry(const Baseline *baseline, const Escape *escape)
{
    const size_t index = find_escape(baseline, *escape);
    return index != NOT_TALLIED ? index : find_counterpart(baseline, *escape);
}

/* A missing parent is made by whichever test comes first, which may then set its mode. */
static bool comes_with_entry(const Baseline *baseline, const Escape *escape, bool is_made_by_run)
{
    const bool sets_up =
        is_made_by_run && (op_changes_file_itself(escape->op) || escape->op == OP_RMDIR);
    return (escape->op == OP_MKDIR || sets_up) &&
           tally_find(&baseline->parents, text_key(escape->target)) != NOT_TALLIED;
}

/* The run had no need to make that directory, or to set it up. */
static bool is_about_present_directory(const Baseline *baseline, const Escape *escape,
                                       const RunHead *head)
{
    const char *const in_home = head->home ? after_prefix(escape->target, "~/") : NULL;
    const char *const in_root = head->root ? after_prefix(escape->target, "./") : NULL;
    AUTO_FREE char *path = in_home   ? path_join(head->home, in_home)
                           : in_root ? path_join(head->root, in_root)
                                     : copy_text(escape->target);
    struct stat info;
    return (escape->op == OP_MKDIR || op_changes_file_itself(escape->op)) &&
           find_escape(baseline, (Escape){OP_MKDIR, .test = escape->test, escape->target}) !=
               NOT_TALLIED &&
           (strchr(escape->target, '*') /* then the entries below it tell whether it is gone */
                ? tally_find(&baseline->parents, text_key(escape->target)) != NOT_TALLIED
                : path[0] == '/' && stat(path, &info) == 0 && S_ISDIR(info.st_mode));
}

/* As `baseline_difference` does, it takes one escape for each entry that is its counterpart. */
static void mark_counterparts(const Baseline *baseline, const Baseline *matched, bool *was_seen)
{
    for (size_t i = 0; i < baseline->escapes.count; i++)
        was_seen[i] =
            was_seen[i] || find_counterpart(matched, baseline->escapes.items[i]) != NOT_TALLIED;
}

/* This waits until the run is over, because a later call can show that a name is random. */
void baseline_apply(const Baseline *baseline, const Redactor *redactor, Run *run)
{
    AUTO_IDENTITIES Identities identities;
    identities_load(run, baseline->rules, &identities);
    const size_t count = run_count(run, SECTION_EFFECTS);
    bool *const is_known = allocate_zeroed(count + 1, sizeof(bool));
    AUTO_FREE bool *was_seen = allocate_zeroed(baseline->escapes.count + 1, sizeof(bool));
    Tally redacted = redacted_keys(baseline, redactor);
    Tally seen_redacted = {0};
    AUTO_BASELINE Baseline matched = {0};
    RunHead *const head = &run->head;
    FOR_EACH_ESCAPE (effect, run) {
        AUTO_ESCAPE Escape escape = escape_of(&identities, effect);
        AUTO_FREE char *identity = escape_key(&escape);
        size_t index = find_entry(baseline, &escape);
        if (index == NOT_TALLIED) {
            AUTO_ESCAPE Escape literal = literal_escape_of(&identities, effect);
            index = find_entry(baseline, &literal);
        }
        if (index != NOT_TALLIED) {
            was_seen[index] = true;
            tally_add(&matched.keys, text_key(identity));
        }
        if (tally_find(&redacted, text_key(identity)) != NOT_TALLIED)
            tally_add(&seen_redacted, text_key(identity));
        else if (index == NOT_TALLIED &&
                 !comes_with_entry(baseline, &escape, effect->is_made_by_run))
            continue;
        is_known[effect_cursor.position - 1] = true;
        head->has_loose_baseline |= identity_is_loose(&identities, effect);
    }
    if (baseline->rules == IDENTITY_FIRST_RELEASE)
        excuse_newly_named(baseline, &identities, run, is_known, was_seen);
    mark_counterparts(baseline, &matched, was_seen);
    run->is_known = is_known;
    run->effect_count = count;

    for (size_t i = 0; i < baseline->escapes.count; i++) {
        if (was_seen[i] || is_about_present_directory(baseline, &baseline->escapes.items[i], head))
            continue;
        AUTO_ESCAPE Escape escape = escape_redacted(&baseline->escapes.items[i], redactor);
        AUTO_FREE char *key = escape_key(&escape);
        if (tally_find(&seen_redacted, text_key(key)) == NOT_TALLIED)
            APPEND_COPY(head->gone, escape_schema, &escape);
    }
    tally_free(&redacted);
    tally_free(&seen_redacted);
    if (!head->gone.items)
        head->gone.items = NEW(Escape);
    sort_escapes(&head->gone);
}

/* Only a * is special in a target. */
static bool stands_for(const Escape *loose, const Escape *exact)
{
    if (loose->op != exact->op || !same_optional(loose->test, exact->test))
        return false;
    AUTO_BUFFER Buffer glob = {0};
    for (const char *at = loose->target; *at; at++)
        buffer_printf(&glob, "%s%c", strchr("?[\\", *at) ? "\\" : "", *at);
    return fnmatch(buffer_text(&glob), exact->target, FNM_PATHNAME) == 0;
}

static bool has_escape(const Baseline *baseline, const Escape *escape, IdentityRules its_rules)
{
    bool is_found =
        find_entry(baseline, escape) != NOT_TALLIED || comes_with_entry(baseline, escape, false);
    for (size_t i = 0; !is_found && its_rules != baseline->rules && i < baseline->escapes.count;
         i++) {
        const Escape *const own = &baseline->escapes.items[i];
        is_found = its_rules > baseline->rules ? stands_for(own, escape) : stands_for(escape, own);
    }
    return is_found;
}

Escapes baseline_difference(const Baseline *baseline, const Baseline *other)
{
    Escapes missing = {0};
    for (size_t i = 0; i < baseline->escapes.count; i++)
        if (!has_escape(other, &baseline->escapes.items[i], baseline->rules))
            APPEND(missing.items, missing.count, baseline->escapes.items[i]);
    sort_escapes(&missing);
    return missing;
}

Escapes baseline_gone(const Baseline *baseline, const Baseline *later)
{
    Escapes gone = baseline_difference(baseline, later);
    size_t kept = 0;
    for (size_t i = 0; i < gone.count; i++) {
        Escape creation = gone.items[i];
        creation.op = creation.truncates ? OP_CREATE : creation.op;
        if (find_counterpart(later, creation) == NOT_TALLIED)
            gone.items[kept++] = gone.items[i];
    }
    gone.count = kept;
    return gone;
}

const Escapes *baseline_sorted(Baseline *baseline)
{
    tally_free(&baseline->keys); /* which makes room for the sorting */
    sort_escapes(&baseline->escapes);
    list_sort(&baseline->directories);
    return &baseline->escapes;
}

void baseline_free(Baseline *baseline)
{
    if (baseline->targets)
        obstack_free(baseline->targets, NULL);
    free(baseline->targets);
    free(baseline->escapes.items);
    tally_free(&baseline->keys);
    map_free(&baseline->tests, NULL);
    tally_free(&baseline->parents);
    list_free(&baseline->directories);
    FREE_ARRAY(baseline->survivors, survivor_schema);
}
