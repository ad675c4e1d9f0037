#include "run/reader.h"

#include "base/pathname.h"
#include "base/text.h"
#include "policy/reads.h"
#include "run/process_record.h"

#include <unistd.h>

#define INTERPRETER_PROGRAMS \
    "python python[0-9]* pypy* ruby ruby[0-9]* php php[0-9]* perl java " NODE_PROGRAMS
#define SHELLS "sh bash dash"

const TestName *reader_test(Reader *reader)
{
    if (!reader->has_test)
        namer_identify(&reader->session->naming, namer_of(reader->subject), reader->call,
                       &reader->stack, &reader->test, NULL);
    reader->has_test = true;
    return &reader->test;
}

const Frame *reader_source(Reader *reader)
{
    if (reader->has_source)
        return &reader->source;
    Namer *const namer = namer_of(reader->subject);
    TestName again = {0};
    if (reader->session->settings->stacks != STACKS_NONE)
        namer_stack(namer, &reader->subject->tracee, &reader->stack);
    namer_identify(&reader->session->naming, namer, reader->call, &reader->stack, &again,
                   &reader->source);
    test_name_free(&again);
    reader->has_source = true;
    return &reader->source;
}

bool is_runners_program(const char *path)
{
    const char *const name = path_base(path);
    for (size_t i = 0; i < runner_count; i++) {
        const char *const own = runners[i]->rerun.programs;
        const char *const presets = runners[i]->preset ? runners[i]->preset->programs : NULL;
        if ((own && matches_one_of(name, own)) || (presets && matches_one_of(name, presets)))
            return true;
    }
    return matches_one_of(name, INTERPRETER_PROGRAMS);
}

bool reader_is_project(Reader *reader)
{
    /* A project may hold its runner's launcher, as bin/rspec. */
    return reader_test(reader)->name ||
           (reader_source(reader)->file && !is_runners_program(reader->source.file));
}

bool reader_is_runner(Reader *reader)
{
    return record_of(reader->subject)->is_runner && !reader_is_project(reader);
}

/* The file or the module that an exec runs, or NULL for code on the command line. */
static const char *script_of(const ExecRequest *request)
{
    if (!matches_one_of(path_base(request->path), INTERPRETER_PROGRAMS " " SHELLS))
        return request->path;
    for (size_t i = 1; i < request->argv.count; i++) {
        const char *const word = request->argv.items[i];
        if (word[0] != '-')
            return word;
        if (matches_one_of(word, "- -c -e -p -[A-Za-z]*[A-Za-z]c -[A-Za-z]c --eval"))
            return NULL;
    }
    return same_text(request->argv.count > 1 ? request->argv.items[1] : "", "--test")
               ? request->path
               : NULL;
}

static bool is_runner_now(Session *session, const Subject *subject, const char *script,
                          const char *file)
{
    const ProcessRecord *const record = record_of(subject);
    /* make has no settings in the home, and its recipes are the project's. */
    if (!script || record->role == ROLE_MAKE)
        return record->is_runner;
    if (is_runners_program(script))
        return true;
    if (file && project_file(&session->naming.files, subject->tracee.tid, file))
        return false;
    return record->is_runner ||
           (record->exe && (matches_one_of(path_base(record->exe), INTERPRETER_PROGRAMS) ||
                            user_places_has_toolchain(policy_user_places(session->settings->policy),
                                                      record->exe)));
}

void reader_note_program(Session *session, const Subject *subject, const ExecRequest *request)
{
    ProcessRecord *const record = record_of(subject);
    if (!session->settings->lists_inputs || namer_given(record->namer)->name)
        return;
    UserPlaces *const places = policy_user_places(session->settings->policy);
    const char *const script = script_of(request);
    AUTO_FREE char *file = script && record->cwd ? path_canonical(record->cwd, script, true) : NULL;
    const bool exists = file && access(file, F_OK) == 0;
    record->is_runner = is_runner_now(session, subject, script, exists ? file : NULL);
    user_places_add_search_paths(places, &request->environment);
    if (!exists || script == request->path || path_exists_in(file, ".") ||
        user_places_find(places, file) == AREA_OTHER)
        return;
    const Call start = {.tracee = subject->tracee};
    AUTO_READER Reader reader = {session, subject, .call = &start};
    if (!reader_is_project(&reader))
        user_places_add_program(places, session->view, file);
}

void reader_free(Reader *reader)
{
    test_name_free(&reader->test);
    frame_free(&reader->source);
    stack_free(&reader->stack.stack);
}
