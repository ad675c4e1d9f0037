/* Which tests tripped which guards in a run. */
#pragma once

#include "base/tally.h"
#include "model/run.h"

/* A test, and the command that it was first seen in. One with no name stands for all other code. */
typedef struct {
    TestName name;
    CommandId command;
} KnownTest;

typedef ARRAY_OF(const KnownTest *) TestSet;

/* `tests` maps to KnownTests, and owns them. It gains this one if need be. */
const KnownTest *know_test(Map *tests, const TestName *name, CommandId command);
void known_tests_free(Map *tests);

bool test_set_has(const TestSet *set, const KnownTest *test);

/* Adds nothing for one that it has. */
void test_set_add(TestSet *set, const KnownTest *test);

typedef struct {
    size_t guard;
    const KnownTest *test;
    int64_t count;
} Trip;

/* In order of first sight. A zeroed Trips has none. */
typedef struct {
    Trip *items;
    size_t count;
    Tally places;
} Trips;

void trips_read(Run *run, size_t guard_count, Map *tests, Trips *trips);
void trips_add(Trips *trips, Trip trip);
int64_t trips_count(const Trips *trips, size_t guard, const KnownTest *test);

void trips_free(Trips *trips);
