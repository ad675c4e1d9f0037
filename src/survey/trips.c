#include "survey/trips.h"

#include "base/text.h"

const KnownTest *know_test(Map *tests, const TestName *name, CommandId command)
{
    /* The scope is left out: a test program may be built anew for each run. */
    AUTO_FREE char *key = format_text("%s\n%s", name->name && name->runner ? name->runner : "",
                                      name->name ? name->name : "");
    KnownTest *test = map_get(tests, text_key(key));
    if (test)
        return test;
    map_put(tests, text_key(key), test = NEW(KnownTest));
    *test = (KnownTest){{.name = copy_optional(name->name),
                         .named_by = name->named_by,
                         .runner = copy_optional(name->runner),
                         .phase = copy_optional(name->phase),
                         .scope = copy_optional(name->scope)},
                        command};
    return test;
}

static void free_test(void *item)
{
    TestName *const name = &((KnownTest *)item)->name;
    free((char *)name->runner);
    free((char *)name->phase);
    test_name_free(name);
    free(item);
}

void known_tests_free(Map *tests)
{
    map_free(tests, free_test);
}

bool test_set_has(const TestSet *set, const KnownTest *test)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i] == test)
            return true;
    return false;
}

void test_set_add(TestSet *set, const KnownTest *test)
{
    if (!test_set_has(set, test))
        APPEND(set->items, set->count, test);
}

#define TRIP_KEY(guard, test) \
    ((Key){(uint64_t[]){(guard), (uintptr_t)(test)}, 2 * sizeof(uint64_t)})

void trips_add(Trips *trips, Trip trip)
{
    const size_t place = tally_place(&trips->places, TRIP_KEY(trip.guard, trip.test));
    if (place < trips->count)
        trips->items[place].count += trip.count;
    else
        APPEND(trips->items, trips->count, trip);
}

void trips_read(Run *run, size_t guard_count, Map *tests, Trips *trips)
{
    FOR_EACH (EffectRecord, effect, run) {
        const char *const number = after_prefix(effect->target, TRIP_TARGET);
        const size_t guard = number ? strtoul(number, NULL, 10) : SIZE_MAX;
        if (guard < guard_count)
            trips_add(trips, (Trip){guard, know_test(tests, &effect->test, effect->command),
                                    effect->count});
    }
}

int64_t trips_count(const Trips *trips, size_t guard, const KnownTest *test)
{
    const size_t place = tally_find(&trips->places, TRIP_KEY(guard, test));
    return place == NOT_TALLIED ? 0 : trips->items[place].count;
}

void trips_free(Trips *trips)
{
    free(trips->items);
    tally_free(&trips->places);
    *trips = (Trips){0};
}
