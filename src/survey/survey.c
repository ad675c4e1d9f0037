#include "survey/survey.h"

#include "base/text.h"
#include "report/formats.h"
#include "run/destination.h"
#include "run/pruning.h"
#include "store/survey_file.h"
#include "survey/results.h"
#include "survey/scheduler.h"
#include "survey/write_registry.h"

#include <stdio.h>

static int load_registries(Catalog *catalog, const SurveySettings *settings, Error *error)
{
    const StringList *const registries = settings->registries;
    for (size_t i = 0; i < registries->count; i++)
        catalog_load(catalog, registries->items[i]);
    AUTO_LIST StringList faults = {0};
    list_chosen_faults(catalog, settings->only_lists ? &(Selection){0} : &settings->selection,
                       &faults);
    const size_t count = faults.count;
    for (size_t i = 0; i < count; i++) {
        AUTO_BUFFER Buffer line = {0};
        append_printable(&line, faults.items[i]);
        fprintf(stderr, "unscathed: %s\n", buffer_text(&line));
    }
    if (count > 0)
        return FAIL(error, STAGE_USAGE, "%zu fault%s in the registr%s, so nothing was run", count,
                    plural(count), registries->count == 1 ? "y" : "ies");
    return 0;
}

/* Better now than after hours. */
static int check_destination(RunSettings settings, Error *error)
{
    Destination destination;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    settings.verbosity = VERBOSITY_QUIET;
    const int result = destination_open(&settings, now, &destination, error);
    destination_close(&destination);
    return result;
}

static void show(const RunSettings *settings, const Survey *survey)
{
    const ReportOptions options = {
        .shows_all = settings->verbosity == VERBOSITY_VERBOSE,
        .has_color = settings->has_color,
        .ends_a_run = true,
        .store = settings->is_store_named ? settings->store : NULL,
    };
    if (settings->verbosity != VERBOSITY_QUIET)
        write_text_survey(survey, &options, stderr);
}

/* It enters the store after its mutants, so that it is the newest run. */
static int publish(const RunSettings *settings, Survey *survey, Error *error)
{
    Destination destination;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int result = destination_open(settings, now, &destination, error);
    if (result == 0) {
        survey->id = copy_optional(destination.id);
        const int fd = survey_write_file(survey, error);
        result = fd < 0 ? -1 : destination_deliver(&destination, fd, error);
    }
    if (destination.inventory >= 0)
        show(settings, survey);
    destination_close(&destination);
    return result;
}

static int exit_status(const Survey *survey)
{
    const SurveyTotals totals = survey_totals(survey);
    if (totals.dangerous > 0)
        return EXIT_ESCAPED;
    if (totals.gaps > 0)
        return EXIT_INCOMPLETE;
    return totals.new_survivors > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int carry_out(const SurveySettings *settings, Schedule *schedule, GuardSurvey *guards,
                     Error *error)
{
    const time_t started = time(NULL);
    Pool pool;
    if (check_destination(*settings->run, error) < 0 || pool_open(settings->run, &pool, error) < 0)
        return -1;
    /* Once, and not by each arm, which would soon take the first mutants' runs away. */
    prune_store_in_passing(settings->run->store);
    int status = run_schedule(schedule, guards, &pool, settings, error);
    AUTO_SURVEY Survey survey;
    describe_survey(schedule, &settings->selection, settings->run, started, &survey);
    survey.is_of_guards = guards != NULL;
    survey.unfollowed = guards ? (int64_t)guards->unfollowed : 0;
    Error unpublished;
    if ((status == 0 || survey.mutants.count > 0) &&
        publish(settings->run, &survey, status == 0 ? error : &unpublished) < 0)
        status = -1;
    if (status == 0)
        status = pool.interruption ? EXIT_SIGNAL_BASE + pool.interruption : exit_status(&survey);
    pool_close(&pool);
    return status;
}

int survey_run(const SurveySettings *settings, Error *error)
{
    Catalog catalog = {.sources.root = settings->run->root,
                       .command = &settings->run->command,
                       .needs_no_command = settings->only_lists};
    Schedule schedule = {0};
    GuardSurvey guards = {0};
    const bool is_of_guards = settings->guard_paths.count > 0;
    int status = is_of_guards ? guard_survey_find(&guards, &settings->guard_paths, &catalog, error)
                              : load_registries(&catalog, settings, error);
    if (status == 0)
        status = schedule_make(&schedule, &catalog, &settings->selection, error);
    if (status == 0 && settings->only_lists)
        write_registry(&schedule, stdout);
    else if (status == 0)
        status = carry_out(settings, &schedule, is_of_guards ? &guards : NULL, error);
    schedule_free(&schedule);
    guard_survey_free(&guards);
    catalog_free(&catalog);
    return status;
}
