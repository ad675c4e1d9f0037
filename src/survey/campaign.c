#include "survey/campaign.h"

#include "base/text.h"
#include "inventory/field.h"
#include "survey/document.h"
#include "survey/progress.h"

#include <sched.h>

#define TIMEOUT_MARGIN (5 * SECOND)

enum {
    TIMEOUT_FACTOR = 3
};

typedef struct {
    Roster *roster;
    Pool *pool;
    const CampaignRules *rules;
    Progress progress;
    size_t *queue; /* the indexes of the controls or the mutants in this batch */
} Campaign;

static const char *store_of(const Campaign *campaign)
{
    return campaign->pool->settings->store;
}

/* It is left without an outcome, and so runs again when the others are done. */
static bool is_spoiled(const Campaign *campaign, Trial *trial, const json_t *outcome)
{
    if (!trial->had_company || !met_a_neighbour(&trial->inventory, outcome))
        return false;
    trial_discard(trial, store_of(campaign));
    return true;
}

static void prepare_control(Trial *trial, void *context)
{
    const Campaign *const campaign = context;
    const Control *const control = campaign->roster->controls[campaign->queue[trial->number]];
    trial->mutation = control->first;
    trial->touched = &control->touched;
    trial->timeout = campaign->pool->settings->timeout;
    list_add_all(&trial->capture.wanted, &control->capture.wanted);
}

static int refuse_control(const Trial *trial, const char *fault, const char *advice, Error *error)
{
    AUTO_LIST StringList argv = {0};
    AUTO_BUFFER Buffer command = {0};
    field_list(trial->inventory.head, "argv", &argv);
    append_shell_words(&command, &argv);
    trial_show_output(trial);
    return FAIL(error, STAGE_SET_UP, "the control run, with no mutation, %s: %.1000s; %s", fault,
                buffer_text(&command), advice);
}

static int check_control(const Campaign *campaign, const Control *control, const Trial *trial,
                         Error *error)
{
    if (trial_has_passed(trial))
        return 0;
    if (trial_has_timed_out(trial))
        return refuse_control(trial, "timed out", "raise --timeout", error);
    if (trial_build_has_failed(trial))
        return refuse_control(trial, "failed in its build", "make that pass first", error);
    if (!campaign->rules->allows_red_control)
        return refuse_control(trial, "failed", "make it pass, or use --red-control", error);
    for (size_t i = 0; i < campaign->roster->mutant_count; i++) {
        const Mutant *const mutant = &campaign->roster->mutants[i];
        if (mutant->control == control && !mutant->mutation->expect_red)
            return FAIL(error, STAGE_USAGE,
                        "the control run is red, so only \"expectRed\" can decide, and '%s' in %s "
                        "has none",
                        mutant->mutation->name, mutant->mutation->registry);
    }
    return 0;
}

static int conclude_control(Trial *trial, void *context, Error *error)
{
    const Campaign *const campaign = context;
    Control *const control = campaign->roster->controls[campaign->queue[trial->number]];
    const json_t *const head = trial->inventory.head;
    AUTO_JSON json_t *outcome = describe_control(head);
    familiar_free(&control->familiar);
    if (familiar_learn(&control->familiar, &trial->inventory, outcome, error) < 0)
        return -1;
    if (is_spoiled(campaign, trial, outcome))
        return 0;
    trial_store_output(trial, store_of(campaign));
    if (check_control(campaign, control, trial, error) < 0)
        return -1;
    control->outcome = json_incref(outcome);
    control->is_red = !trial_has_passed(trial);
    control->duration =
        (Nanoseconds)(json_number_value(json_object_get(head, "seconds")) * (double)SECOND);
    capture_free(&control->capture);
    capture_drop_output(&trial->capture);
    control->capture = trial->capture;
    trial->capture = (Capture){0};
    return 0;
}

/* The control may have had the machine to itself, where the mutants share it. */
static Nanoseconds timeout_after(const Campaign *campaign, const Control *control)
{
    cpu_set_t usable;
    const size_t processors =
        sched_getaffinity(0, sizeof usable, &usable) == 0 ? (size_t)CPU_COUNT(&usable) : 1;
    const size_t crowding = (campaign->rules->jobs + processors - 1) / processors;
    return (TIMEOUT_MARGIN + TIMEOUT_FACTOR * control->duration) * (Nanoseconds)crowding;
}

static void prepare_mutant(Trial *trial, void *context)
{
    const Campaign *const campaign = context;
    const Mutant *const mutant = &campaign->roster->mutants[campaign->queue[trial->number]];
    const Nanoseconds given = campaign->pool->settings->timeout;
    trial->mutation = mutant->mutation;
    trial->timeout = given ? given : timeout_after(campaign, mutant->control);
    if (mutant->mutation->expect_red)
        list_add(&trial->capture.wanted, mutant->mutation->expect_red);
}

static MutantVerdict verdict_of(const Mutant *mutant, const Trial *trial)
{
    const char *const expected = mutant->mutation->expect_red;
    if (trial_has_timed_out(trial))
        return MUTANT_TIMEOUT;
    if (trial_build_has_failed(trial))
        return MUTANT_UNVIABLE;
    if (trial_has_passed(trial))
        return MUTANT_SURVIVED;
    if (!expected || capture_has_new_line(&trial->capture, expected, &mutant->control->capture))
        return MUTANT_KILLED;
    return mutant->control->is_red ? MUTANT_SURVIVED : MUTANT_WRONG_RED;
}

static int conclude_mutant(Trial *trial, void *context, Error *error)
{
    Campaign *const campaign = context;
    Mutant *const mutant = &campaign->roster->mutants[campaign->queue[trial->number]];
    AUTO_JSON json_t *outcome =
        describe_mutant(mutant, verdict_of(mutant, trial), trial->inventory.head);
    if (familiar_compare(&mutant->control->familiar, &trial->inventory, outcome, error) < 0)
        return -1;
    if (is_spoiled(campaign, trial, outcome))
        return 0;
    trial_store_output(trial, store_of(campaign));
    mutant->outcome = json_incref(outcome);
    progress_add(&campaign->progress, outcome);
    return 0;
}

static int run_controls(Campaign *campaign, size_t width, Error *error)
{
    Batch batch = {.width = width,
                   .prepare = prepare_control,
                   .conclude = conclude_control,
                   .context = campaign};
    for (size_t i = 0; i < campaign->roster->control_count; i++)
        if (!campaign->roster->controls[i]->outcome)
            campaign->queue[batch.count++] = i;
    return pool_run(campaign->pool, &batch, error);
}

static int run_mutants(Campaign *campaign, size_t width, Error *error)
{
    Batch batch = {.width = width,
                   .prepare = prepare_mutant,
                   .conclude = conclude_mutant,
                   .context = campaign};
    for (size_t i = 0; i < campaign->roster->mutant_count; i++)
        if (!campaign->roster->mutants[i].outcome)
            campaign->queue[batch.count++] = i;
    return pool_run(campaign->pool, &batch, error);
}

static Nanoseconds expected_duration(const Roster *roster, size_t jobs)
{
    Nanoseconds sum = 0;
    for (size_t i = 0; i < roster->mutant_count; i++)
        sum += roster->mutants[i].control->duration;
    return sum / (Nanoseconds)jobs;
}

/* The second round of each kind runs, one at a time, what a neighbour spoiled in the first. */
static int run_rounds(Campaign *campaign, Error *error)
{
    const size_t jobs = campaign->rules->jobs;
    progress_announce_controls(&campaign->progress, campaign->roster->control_count);
    if (run_controls(campaign, jobs, error) < 0 || run_controls(campaign, 1, error) < 0)
        return -1;
    progress_begin(&campaign->progress, expected_duration(campaign->roster, jobs));
    return run_mutants(campaign, jobs, error) < 0 ? -1 : run_mutants(campaign, 1, error);
}

int campaign_run(Roster *roster, Pool *pool, const CampaignRules *rules, Error *error)
{
    AUTO_FREE size_t *queue = allocate_zeroed(roster->mutant_count + 1, sizeof(size_t));
    const bool is_quiet = pool->settings->verbosity == VERBOSITY_QUIET;
    Campaign campaign = {
        .roster = roster,
        .pool = pool,
        .rules = rules,
        .progress = progress_make(roster->mutant_count, is_quiet),
        .queue = queue,
    };
    const int result = run_rounds(&campaign, error);
    progress_end(&campaign.progress);
    return result;
}
