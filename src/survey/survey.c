#include "survey/survey.h"

#include "base/text.h"
#include "report/formats.h"
#include "report/report.h"
#include "run/destination.h"
#include "run/pruning.h"
#include "store/json_read.h"
#include "store/survey_file.h"
#include "survey/results.h"

static int load_registries(Catalog *catalog, const StringList *registries, Error *error)
{
    for (size_t i = 0; i < registries->count; i++)
        catalog_load(catalog, registries->items[i]);
    const size_t count = catalog->faults.count;
    for (size_t i = 0; i < count; i++) {
        AUTO_BUFFER Buffer line = {0};
        append_printable(&line, catalog->faults.items[i]);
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
    return totals.verdicts[MUTANT_KILLED] < survey->mutants.count ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int carry_out(const SurveySettings *settings, Schedule *schedule, Error *error)
{
    const time_t started = time(NULL);
    Pool pool;
    if (check_destination(*settings->run, error) < 0 || pool_open(settings->run, &pool, error) < 0)
        return -1;
    /* Once, and not by each arm, which would soon take the first mutants' runs away. */
    prune_store_in_passing(settings->run->store);
    int status = scheduler_run(schedule, &pool, &settings->rules, error);
    AUTO_SURVEY Survey survey;
    describe_survey(schedule, &settings->selection, settings->run, started, &survey);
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
    Catalog catalog = {.sources.root = settings->run->root, .command = &settings->run->command};
    Schedule schedule = {0};
    int status = load_registries(&catalog, settings->registries, error);
    if (status == 0)
        status = schedule_make(&schedule, &catalog, &settings->selection, error);
    if (status == 0)
        status = carry_out(settings, &schedule, error);
    schedule_free(&schedule);
    catalog_free(&catalog);
    return status;
}
