#include "survey/guard_survey.h"

#include "base/pathname.h"
#include "base/text.h"
#include "survey/schedule.h"

#include <ctype.h>

enum {
    LONGEST_SHOWN_CONDITION = 60,
    CHAINS_PER_GUARD = 2,
    FEWEST_CHAINS = 50,
};

static int64_t line_of(const Guard *guard)
{
    return source_position(guard->source, guard->start).line;
}

/* Such as "app.py:12 not allowed". */
static void append_guard(Buffer *out, const Guard *guard)
{
    const char *const text = guard->source->text;
    buffer_printf(out, "%s:%jd ", guard->source->name, line_of(guard));
    const size_t limit = out->length + LONGEST_SHOWN_CONDITION;
    size_t at = guard->start;
    for (; at < guard->end && (out->length < limit || (text[at] & 0xc0) == 0x80); at++)
        if (!isspace((unsigned char)text[at]))
            buffer_append_byte(out, text[at]);
        else if (out->data[out->length - 1] != ' ')
            buffer_append_byte(out, ' ');
    buffer_append_text(out, at < guard->end ? "..." : "");
}

static int compare_descending(const void *left, const void *right)
{
    return (*(const size_t *)left < *(const size_t *)right) -
           (*(const size_t *)left > *(const size_t *)right);
}

static void describe_forcing(const GuardSurvey *survey, const Forcing *forcing, Mutation *mutation)
{
    Buffer name = {0};
    size_t order[LONGEST_CHAIN];
    for (size_t i = 0; i < forcing->length; i++) {
        buffer_append_text(&name, i > 0 ? ", then " : "");
        append_guard(&name, &survey->guards.items[order[i] = forcing->guards[i]]);
    }
    replace_text(&mutation->name, buffer_take(&name));
    /* From the end, so that an edit does not move the next. */
    qsort(order, forcing->length, sizeof *order, compare_descending);
    for (size_t i = 0; i < forcing->length; i++) {
        const Guard *const guard = &survey->guards.items[order[i]];
        AUTO_FREE char *condition = guard_forced_condition(guard);
        mutation_add_edit(mutation, guard->source, guard->start, guard->end, condition);
    }
}

int guard_survey_find(GuardSurvey *survey, const StringList *paths, Catalog *catalog, Error *error)
{
    if (guards_find(&catalog->sources, paths, &survey->guards, error) < 0)
        return -1;
    survey->uses = allocate_zeroed(survey->guards.count + 1, 1);
    memset(survey->uses, GUARD_TELLS, survey->guards.count);
    for (size_t i = 0; i < survey->guards.count; i++) {
        MutationDraft draft = draft_begin(catalog, NULL, NULL);
        describe_forcing(survey, &(Forcing){{i}, .length = 1}, &draft.mutation);
        draft_finish(&draft);
    }
    return 0;
}

void guard_survey_rewrite(const GuardSurvey *survey, const Forcing *forcing, Trial *trial)
{
    const Guards *const guards = &survey->guards;
    AUTO_FREE uint8_t *uses = allocate_zeroed(guards->count + 1, 1);
    memcpy(uses, survey->uses, guards->count);
    for (size_t i = 0; forcing && i < forcing->length; i++)
        uses[forcing->guards[i]] |= GUARD_FORCED;
    const SourceFile *last = NULL;
    for (size_t i = 0; i < guards->count; i++) {
        if (!uses[i] || guards->items[i].source == last)
            continue;
        last = guards->items[i].source;
        trial_add_file(trial, last, guards_rewrite(guards, uses, last));
    }
}

bool guard_survey_silence_blamed(GuardSurvey *survey, const Trial *trial)
{
    AUTO_BUFFER Buffer output = {0};
    output_append_kept(&trial->output, &output);
    bool has_silenced = false;
    for (size_t i = 0; i < survey->guards.count; i++) {
        const Guard *const guard = &survey->guards.items[i];
        const char *const name = path_base(guard->source->name);
        const char *at = guard_tells(survey, i) ? strstr(buffer_text(&output), name) : NULL;
        const int64_t first = at ? line_of(guard) : 0;
        const int64_t last = at ? source_position(guard->source, guard->end).line : 0;
        for (; at; at = strstr(at, name)) {
            at += strlen(name);
            at += strspn(at, ":([\", ");
            const int64_t line =
                strtoll(after_prefix(at, "line ") ? at + strlen("line ") : at, NULL, 10);
            if (line >= first && line <= last) {
                survey->uses[i] = 0;
                has_silenced = true;
            }
        }
    }
    return has_silenced;
}

static Forcing *forcing_of(GuardSurvey *survey, const Forcing *wanted, bool *ret_is_new)
{
    size_t key[LONGEST_CHAIN];
    memcpy(key, wanted->guards, sizeof key);
    qsort(key, wanted->length, sizeof *key, compare_descending);
    Forcing *forcing = map_get(&survey->forcings, (Key){key, wanted->length * sizeof *key});
    *ret_is_new = !forcing;
    if (!forcing) {
        map_put(&survey->forcings, (Key){key, wanted->length * sizeof *key},
                forcing = NEW(Forcing));
        *forcing = *wanted;
    }
    return forcing;
}

Forcing *guard_survey_force(GuardSurvey *survey, size_t guard)
{
    bool is_new = false;
    return forcing_of(survey, &(Forcing){{guard}, .length = 1}, &is_new);
}

bool guard_survey_learn(GuardSurvey *survey, Run *run)
{
    AUTO_LIST StringList opened = {0};
    list_read_files(run, &opened);
    /* A guard that cannot tell may be tripped by any test. */
    const KnownTest *const any = know_test(&survey->tests, &(TestName){0}, NO_COMMAND);
    for (size_t i = 0; i < survey->guards.count; i++) {
        if (!guard_tells(survey, i))
            test_set_add(&guard_survey_force(survey, i)->tests, any);
        if (!list_contains(&opened, survey->guards.items[i].source->path))
            survey->uses[i] = 0;
    }
    command_tree_load(&survey->commands, run);
    trips_read(run, survey->guards.count, &survey->tests, &survey->trips);
    for (size_t i = 0; i < survey->trips.count; i++) {
        TestSet *const tests = &guard_survey_force(survey, survey->trips.items[i].guard)->tests;
        survey->tripped_count += tests->count == 0;
        APPEND(tests->items, tests->count, survey->trips.items[i].test);
    }
    return opened.count > 0;
}

static bool is_forced(const Forcing *forcing, size_t guard)
{
    for (size_t i = 0; i < forcing->length; i++)
        if (forcing->guards[i] == guard)
            return true;
    return false;
}

static void add_chain(GuardSurvey *survey, const Forcing *forcing, const Trip *next,
                      const Trips *trips, Forcings *chains)
{
    if (forcing->length == LONGEST_CHAIN ||
        survey->chain_count >= FEWEST_CHAINS + CHAINS_PER_GUARD * survey->tripped_count) {
        survey->unfollowed++;
        return;
    }
    Forcing wanted = {.length = forcing->length + 1};
    memcpy(wanted.guards, forcing->guards, sizeof wanted.guards);
    wanted.guards[forcing->length] = next->guard;
    bool is_new = false;
    Forcing *const chain = forcing_of(survey, &wanted, &is_new);
    if (is_new) {
        describe_forcing(survey, chain, &chain->mutation);
        survey->chain_count++;
        APPEND(chains->items, chains->count, chain);
    }
    if (test_set_has(&chain->tests, next->test))
        return;
    test_set_add(&chain->tests, next->test);
    for (size_t i = 0; i < trips->count; i++)
        if (trips->items[i].test == next->test)
            trips_add(&chain->before, trips->items[i]);
}

/* One that many tests trip anyway is a helper's early return, and only a first trip of it counts.
 */
static bool is_new_trip(GuardSurvey *survey, const Trips *before, const Trip *trip)
{
    enum {
        FEW_TESTS = 3
    };
    const int64_t earlier = trips_count(before, trip->guard, trip->test);
    return earlier == 0 || (trip->count > earlier &&
                            guard_survey_force(survey, trip->guard)->tests.count <= FEW_TESTS);
}

/*
 * Past the forced guard a test may trip many others, in helpers that merely return early. The
 * check that now refuses it is the first of those, or the one that ends it.
 */
bool guard_survey_follow(GuardSurvey *survey, const Forcing *forcing, const Trips *trips,
                         const TestSet *tests, Forcings *chains)
{
    const Trips *const before = forcing->length > 1 ? &forcing->before : &survey->trips;
    bool leads_on = false;
    for (size_t t = 0; t < tests->count; t++) {
        const Trip *first = NULL;
        const Trip *last = NULL;
        for (size_t i = 0; i < trips->count; i++) {
            const Trip *const trip = &trips->items[i];
            if (trip->test != tests->items[t] || is_forced(forcing, trip->guard) ||
                !is_new_trip(survey, before, trip))
                continue;
            first = first ? first : trip;
            last = trip;
        }
        if (first)
            add_chain(survey, forcing, first, trips, chains);
        if (last != first)
            add_chain(survey, forcing, last, trips, chains);
        leads_on |= first != NULL;
    }
    return leads_on;
}

static void free_forcing(void *item)
{
    Forcing *const forcing = item;
    free(forcing->tests.items);
    trips_free(&forcing->before);
    mutation_free(&forcing->mutation);
    free(forcing);
}

void guard_survey_free(GuardSurvey *survey)
{
    free(survey->guards.items);
    free(survey->uses);
    known_tests_free(&survey->tests);
    trips_free(&survey->trips);
    command_tree_free(&survey->commands);
    map_free(&survey->forcings, free_forcing);
}
