#include "run/inputs.h"

#include "analysis/run_directories.h"
#include "base/debug.h"
#include "base/pathname.h"
#include "base/text.h"
#include "policy/reads.h"
#include "run/other_tests.h"
#include "run/process_record.h"

#include <fcntl.h>

enum {
    MOST_EXAMPLES = 3
};

/* For a path that the run did not make. Only inputs are remembered, since they come again. */
static Area find_area(Session *session, const char *path)
{
    Policy *const policy = session->settings->policy;
    UserPlaces *const places = policy_user_places(policy);
    InputState *const state = &session->inputs;
    if (state->personal_since != places->changes) {
        tally_free(&state->personal);
        state->personal_since = places->changes;
    }
    if (tally_find(&state->personal, text_key(path)) != NOT_TALLIED)
        return AREA_PERSONAL;
    const Area area = policy_area_of(policy, path);
    if (area == AREA_PERSONAL || area == AREA_SHARED_TEMP)
        user_places_add_environment_of(places, session->view, path);
    if (state->personal_since != places->changes)
        return policy_area_of(policy, path);
    if (area == AREA_PERSONAL)
        tally_add(&state->personal, text_key(path));
    return area;
}

static Area area_of(Session *session, const char *path)
{
    const bool is_runs = path[0] != '/' || file_makers_find(&session->inputs.makers, path).is_runs;
    return is_runs ? AREA_OTHER : find_area(session, path);
}

static bool wants_read(void *context, const char *path)
{
    Session *const session = context;
    Policy *const policy = session->settings->policy;
    if (policy_may_hide(policy, path))
        return true;
    if (!session->settings->lists_inputs)
        return false;
    const Making making = file_makers_find(&session->inputs.makers, path);
    return making.test || (!making.is_runs && find_area(session, path) != AREA_OTHER);
}

void inputs_filter_reads(Session *session)
{
    session->resources.read_filter = (ReadFilter){.wants = wants_read, .context = session};
}

static char *key_of(const char *test, Access access, const char *path)
{
    return format_text("%s\n%s %s", test ? test : "", access_names[access], path);
}

static bool has_key(const Tally *tally, const char *test, Access access, const char *path)
{
    AUTO_FREE char *key = key_of(test, access, path);
    return tally_find(tally, text_key(key)) != NOT_TALLIED;
}

static bool add_key(Tally *tally, const char *test, Access access, const char *path)
{
    AUTO_FREE char *key = key_of(test, access, path);
    return tally_add(tally, text_key(key));
}

void inputs_mark_hidden_probe(Session *session, const Subject *subject, Call *call)
{
    Policy *const policy = session->settings->policy;
    Effect *const effect = &call->effects[0];
    if (effect->op != OP_READ || !policy_hides_anything(policy))
        return;
    AUTO_READER Reader reader = {session, subject, .call = call};
    const char *const path = effect->place.path;
    if (effect->access == ACCESS_LIST && policy_may_hide(policy, path))
        add_key(&session->inputs.listed, reader_test(&reader)->name, ACCESS_LIST, path);
    if (!effect->only_looks)
        return;
    effect->only_looks = false;
    if (policy_judge(policy, effect, NULL, &(Actor){0}).ruling == RULING_ALLOWED)
        return;
    const char *const test = reader_test(&reader)->name;
    AUTO_FREE char *parent =
        path_parent(effect->place.links.count > 0 ? effect->place.links.items[0] : path);
    AUTO_FREE char *real_parent = path_canonical("/", parent, true);
    effect->only_looks = !test || has_key(&session->inputs.listed, test, ACCESS_LIST, real_parent);
}

/* A place's names are the links on the way to it, in order, and then its own path. */
static const char *name_at(const Place *place, size_t index)
{
    if (index < place->links.count)
        return place->links.items[index];
    return index == place->links.count ? place->path : NULL;
}

/* Whether a read that leads into this area takes something of the user's. */
static bool takes_from(Area area, const Effect *read)
{
    const Place *const place = &read->place;
    const bool is_found = place->presence == PLACE_OCCUPIED;
    const bool reads_file = read->access == ACCESS_READ && is_found && !place_is(place, S_IFDIR);
    const bool moves = read->op != OP_READ;
    switch (area) {
    case AREA_OTHER:
        return false;
    case AREA_COMMON:
        return moves || reads_file || read->access == ACCESS_LIST;
    case AREA_ON_PATH:
        return (moves || reads_file) && !place_is_runnable(place);
    case AREA_SHARED_TEMP:
        return is_found;
    default:
        return true;
    }
}

/* Returns the first of its names that is the user's, as a machine without the links has it too. */
static const char *find_users_name(Session *session, const Effect *read, Area *ret_area)
{
    Policy *const policy = session->settings->policy;
    const Place *const place = &read->place;
    const char *name = NULL;
    for (size_t i = 0; (name = name_at(place, i)); i++) {
        *ret_area = name == place->path && place->is_private ? AREA_OTHER : area_of(session, name);
        if (takes_from(*ret_area, read))
            return policy_expects_read(policy, read) ? NULL : name;
        if (*ret_area == AREA_ON_PATH && place_is_runnable(place))
            return NULL;
    }
    const bool moves_places =
        effect_moves_tree(read) && user_places_lie_below(policy_user_places(policy), place->path);
    return moves_places ? place->path : NULL;
}

static bool is_allowed(Reader *reader, const Effect *read)
{
    Policy *const policy = reader->session->settings->policy;
    const char *const test = policy_has_sections(policy) ? reader_test(reader)->name : NULL;
    const char *name = NULL;
    for (size_t i = 0; (name = name_at(&read->place, i)); i++) {
        const bool is_own_link = name != read->place.path &&
                                 file_makers_find(&reader->session->inputs.makers, name).is_runs;
        if (!is_own_link && policy_allows_read(policy, name, read->access, test))
            return true;
    }
    return false;
}

/* A shell does this along a PATH that it has set itself, and that no exec has shown yet. */
static bool is_search_for_program(Reader *reader, const Effect *read, const char *name)
{
    AUTO_FREE char *directory = path_parent(name);
    return read->access == ACCESS_PROBE && is_program_directory(directory) &&
           !reader_is_project(reader);
}

static void note_withheld(InputState *state, const char *name)
{
    if (tally_add(&state->withheld, text_key(name)) && state->examples.count < MOST_EXAMPLES)
        list_add(&state->examples, name);
}

static void record_input(Reader *reader, InputRecord record)
{
    Tally *const recorded = &reader->session->inputs.recorded;
    const char *const test = reader_test(reader)->name;
    AUTO_FREE char *parent = path_parent(record.target);
    const bool is_no_news = record.access == ACCESS_PROBE && !record.is_escape &&
                            (has_key(recorded, test, ACCESS_READ, record.target) ||
                             has_key(recorded, test, ACCESS_LIST, record.target) ||
                             (record.is_found && has_key(recorded, test, ACCESS_LIST, parent)));
    if (is_no_news || !add_key(recorded, test, record.access, record.target))
        return;
    record.command = command_of(reader->subject);
    record.test = *reader_test(reader);
    record.source = *reader_source(reader);
    journal_add_input(&reader->session->journal, record);
}

static void record_escape(Reader *reader, const Effect *read, const InputRecord *input)
{
    Session *const session = reader->session;
    EffectRecord record = effect_record_of(read);
    record.op = OP_READ;
    record.access = input->access;
    record.exchanges = false;
    record.target = input->target;
    record.is_escape = true;
    record.outcome = read->place.error ? OUTCOME_FAILED : OUTCOME_BLOCKED;
    record.error = errno_name(read->place.error);
    record.syscall = reader->call->syscall->name;
    record.rule = "hermetic";
    record.command = command_of(reader->subject);
    record.test = *reader_test(reader);
    /* A repeat is only counted. */
    AUTO_FREE char *key = format_text("%u %d %s", record.command, record.outcome, record.target);
    if (add_key(&session->inputs.recorded, record.test.name, ACCESS_COUNT, key)) {
        record.source = *reader_source(reader);
        record.stack = session->settings->stacks != STACKS_NONE ? reader->stack.stack : (Stack){0};
    }
    AUTO_FREE char *pattern =
        input->is_found ? NULL : absent_name_pattern(session, reader->subject, input->target);
    record.name_pattern = pattern;
    journal_add_effect(&session->journal, record);
}

/* Returns whether the file is to seem absent. One that is hidden has its escape already. */
static bool take(Reader *reader, const Effect *read, bool is_hidden)
{
    Session *const session = reader->session;
    const bool is_hermetic = session->settings->is_hermetic;
    Area area = AREA_OTHER;
    const char *const name = find_users_name(session, read, &area);
    if (!name && read->op == OP_READ)
        other_tests_note_read(reader, read);
    if (!name || is_allowed(reader, read) || is_search_for_program(reader, read, name))
        return false;
    if (is_hidden)
        return is_hermetic;
    const bool is_found = read->place.presence == PLACE_OCCUPIED;
    if (reader_is_runner(reader)) {
        const bool withholds = is_hermetic && area != AREA_TOOL_HOME && read->access != ACCESS_LIST;
        DEBUG("input", "the runner looks for %s%s", name, withholds ? ", in vain" : "");
        if (withholds && is_found)
            note_withheld(&session->inputs, name);
        return withholds;
    }

    const bool wants_directory =
        is_found ? place_is(&read->place, S_IFDIR)
                 : reader->call->syscall->path && (reader->call->flags & O_DIRECTORY);
    const bool lists = read->op == OP_READ && read->access == ACCESS_READ && wants_directory;
    const InputRecord input = {.access = lists ? ACCESS_LIST : read->access,
                               .target = name,
                               .is_found = is_found,
                               .is_escape = is_hermetic};
    DEBUG("input", "%s %s is the user's own", access_names[input.access], name);
    record_input(reader, input);
    if (is_hermetic)
        record_escape(reader, read, &input);
    return is_hermetic;
}

/* Under a new name a file could be read, so to give it one is to read it. */
static bool shows_file(const Call *call, const Effect *effect)
{
    const Effect *const first = &call->effects[0];
    if (effect->kind != TARGET_FILE || !effect->place.path)
        return false;
    if (effect->op == OP_READ)
        return first->op != OP_CREATE && !first->truncates;
    return (op_starts_pair(effect->op) || effect->exchanges) &&
           effect->place.presence == PLACE_OCCUPIED;
}

bool inputs_withhold(Session *session, const Subject *subject, const Call *call,
                     const Judgement *judgement)
{
    AUTO_READER Reader reader = {session, subject, .call = call};
    bool withholds = false;
    for (size_t i = 0; session->settings->lists_inputs && i < call->effect_count; i++)
        if (shows_file(call, &call->effects[i]))
            withholds |= take(&reader, &call->effects[i], judgement->verdicts[i].shows_hidden);
    return withholds;
}

/* A program that only a test knows where to find is no toolchain, but a file of the user's. */
static bool is_tool(Reader *reader, const Place *place)
{
    bool is_users = false;
    const char *name = NULL;
    for (size_t i = 0; (name = name_at(place, i)); i++) {
        const Area area = area_of(reader->session, name);
        if (area == AREA_ON_PATH || (area != AREA_OTHER && is_runners_program(name)))
            return true;
        is_users = is_users || area != AREA_OTHER;
    }
    return is_users && !reader_is_project(reader);
}

bool inputs_withhold_program(Session *session, const Subject *subject, const Call *call,
                             const Effect *read)
{
    AUTO_READER Reader reader = {session, subject, .call = call};
    const char *name = NULL;
    if (place_is_runnable(&read->place) && is_tool(&reader, &read->place))
        for (size_t i = 0; (name = name_at(&read->place, i)); i++)
            user_places_add_program(policy_user_places(session->settings->policy), session->view,
                                    name);
    return take(&reader, read, false);
}

void inputs_finish(Session *session)
{
    const InputState *const state = &session->inputs;
    const RunDirectories directories = {.root = session->settings->root,
                                        .home = session->settings->home};
    other_tests_finish(session);
    if (state->examples.count == 0)
        return;
    AUTO_BUFFER Buffer note = {0};
    buffer_append_text(&note, "--hermetic kept these from the runner, which is no escape: ");
    for (size_t i = 0; i < state->examples.count; i++) {
        buffer_append_text(&note, i > 0 ? ", " : "");
        append_target(&note, &directories, state->examples.items[i]);
    }
    if (state->withheld.count > state->examples.count)
        buffer_printf(&note, " and %zu more", state->withheld.count - state->examples.count);
    buffer_append_text(&note, "; allow-read lets one through");
    journal_add_note(&session->journal, buffer_text(&note), NO_COMMAND);
}

void inputs_free(Session *session)
{
    InputState *const state = &session->inputs;
    other_tests_free(session);
    tally_free(&state->personal);
    tally_free(&state->recorded);
    tally_free(&state->listed);
    tally_free(&state->withheld);
    list_free(&state->examples);
}
