/* JUnit: the test that it runs in a thread, or else the test that the thread works for. */
#include "runner/runner.h"

#include "base/pathname.h"
#include "base/text.h"
#include "runner/junit_frames.h"
#include "runner/junit_rerun.h"
#include "stack/jvm_class.h"

/* The test under which a thread was started. */
typedef struct {
    JvmPlace place;
    bool is_parallel;
    size_t size;
    char texts[]; /* its name, and then its scope, which may be empty */
} StartingTest;

static bool recognises(Program *program)
{
    return matches_one_of(path_base(program->path), jvm_interpreter.programs);
}

static void *note_thread_start(const StoppedThread *creator)
{
    MemoryReader reader = {.tid = creator->tracee.tid};
    const Jvm jvm = {runtime_layout(creator->runtime, &jvm_interpreter, &reader), &reader};
    if (!jvm.layout)
        return NULL;
    AUTO_JUNIT_FRAMES JunitFrames frames;
    junit_read_thread(&jvm, &frames);
    const TestName *const test = &frames.running;
    const StartingTest *const inherited = frames.runs_any_task ? NULL : creator->start_note;
    if (!test->name)
        return inherited ? memcpy(allocate_zeroed(1, inherited->size), inherited, inherited->size)
                         : NULL;
    const char *const scope = test->scope ? test->scope : "";
    const size_t name_size = strlen(test->name) + 1;
    const size_t size = sizeof(StartingTest) + name_size + strlen(scope) + 1;
    StartingTest *const starting = allocate_zeroed(1, size);
    *starting = (StartingTest){frames.place, frames.is_parallel, size};
    memcpy(starting->texts, test->name, name_size);
    memcpy(starting->texts + name_size, scope, strlen(scope) + 1);
    return starting;
}

/* Once its test has ended, a thread may be serving any other. */
static bool name_by_starting_test(const Jvm *jvm, const StartingTest *starting, TestName *ret_test)
{
    if (!junit_still_runs(jvm, starting->place, starting->texts))
        return false;
    const char *const scope = starting->texts + strlen(starting->texts) + 1;
    *ret_test = (TestName){.name = copy_text(starting->texts),
                           .named_by = NAMED_BY_THREAD,
                           .scope = *scope ? copy_text(scope) : NULL};
    return true;
}

/* The code gives the method, but several classes may have it. The starting test says which. */
static bool name_by_code(const Jvm *jvm, const JunitFrames *frames, const StartingTest *trusted,
                         TestName *ret_test)
{
    TestName written = {0};
    if (!junit_name_method(jvm, frames->written_in, &written))
        return false;
    const bool is_exact = jvm_class_is_leaf(jvm, jvm_method_class(jvm, frames->written_in));
    const bool agrees =
        trusted && (is_exact ? same_text(trusted->texts, written.name)
                             : ends_with(trusted->texts, strrchr(written.name, '#')));
    const bool is_started_by_it = agrees && name_by_starting_test(jvm, trusted, ret_test);
    if (is_exact && !is_started_by_it)
        test_name_copy(&written, ret_test);
    test_name_free(&written);
    return is_exact || is_started_by_it;
}

static bool name_thread(const StoppedThread *stopped, TestName *ret_test)
{
    MemoryReader reader = {.tid = stopped->tracee.tid};
    const Jvm jvm = {runtime_layout(stopped->runtime, &jvm_interpreter, &reader), &reader};
    if (!jvm.layout)
        return false;
    AUTO_JUNIT_FRAMES JunitFrames frames;
    junit_read_thread(&jvm, &frames);
    if (frames.running.name) {
        test_name_copy(&frames.running, ret_test);
        return true;
    }
    if (frames.has_several_tests || (frames.is_outside_tests && !frames.written_in))
        return false;
    /* Tests that run side by side may share any thread that JUnit did not make for one of them. */
    const StartingTest *const starting = stopped->start_note;
    const bool is_trusted =
        starting && !frames.runs_any_task && (!starting->is_parallel || frames.has_timeout);
    const StartingTest *const trusted = is_trusted ? starting : NULL;
    const bool is_named = frames.written_in
                              ? name_by_code(&jvm, &frames, trusted, ret_test)
                              : trusted && name_by_starting_test(&jvm, trusted, ret_test);
    if (is_named)
        ret_test->phase = frames.phase;
    return is_named;
}

const Runner junit_runner = {
    .name = "junit",
    .recognises = recognises,
    .name_thread = name_thread,
    .note_thread_start = note_thread_start,
    .rerun = {.programs = "java mvn mvnw gradle gradlew", .select = junit_select_test},
};
