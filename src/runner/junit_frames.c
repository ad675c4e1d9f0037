#include "runner/junit_frames.h"

#include "base/text.h"
#include "stack/jvm_class.h"
#include "stack/jvm_object.h"

enum {
    DEEPEST_DYNAMIC_TEST = 32,
    MOST_OTHER_METHODS = 64,
};

typedef enum {
    FOUND_NOTHING,
    FOUND_CONTAINER,
    FOUND_TEST,
} Found;

/* `case_text` follows the name in the scope, and may be empty. */
static Found give_name(const char *class, const char *method, const char *case_text,
                       TestName *ret_test)
{
    *ret_test = (TestName){.name = format_text("%s#%s", class, method), .named_by = NAMED_BY_STACK};
    ret_test->scope = *case_text ? format_text("%s%s", ret_test->name, case_text) : NULL;
    return FOUND_TEST;
}

static Found give_name_and_types(const char *class, const char *method, const char *types,
                                 TestName *ret_test)
{
    AUTO_FREE char *bracketed = types && *types ? format_text("(%s)", types) : copy_text("");
    return give_name(class, method, bracketed, ret_test);
}

/* A dynamic test may claim any source, so its factory stands for it. */
static Found read_platform_task(const Jvm *jvm, uint64_t task, TestName *ret_test)
{
    uint64_t descriptor = jvm_object_field(jvm, task, "testDescriptor");
    for (size_t i = 0; descriptor && i < DEEPEST_DYNAMIC_TEST; i++) {
        AUTO_FREE char *kind = jvm_class_name(jvm, jvm_object_class(jvm, descriptor));
        if (!kind || !after_prefix(kind, "org.junit.jupiter.engine.descriptor.Dynamic"))
            break;
        descriptor = jvm_object_field(jvm, descriptor, "parent");
    }
    const uint64_t source = jvm_object_field(jvm, descriptor, "source");
    AUTO_FREE char *method = jvm_object_text(jvm, source, "methodName");
    AUTO_FREE char *class = method ? jvm_object_text(jvm, source, "className") : NULL;
    AUTO_FREE char *types = method ? jvm_object_text(jvm, source, "methodParameterTypes") : NULL;
    if (jvm->reader->has_failed || !descriptor)
        return FOUND_NOTHING;
    return class ? give_name_and_types(class, method, types, ret_test) : FOUND_CONTAINER;
}

/* Its text is "method(pkg.Class)", where a runner may have added to the method, as in "m[0]". */
static Found read_description(const Jvm *jvm, uint64_t description, TestName *ret_test)
{
    AUTO_FREE char *text = jvm_object_text(jvm, description, "fDisplayName");
    char *const bracket = text && ends_with(text, ")") ? strrchr(text, '(') : NULL;
    if (!bracket)
        return FOUND_NOTHING;
    text[strlen(text) - 1] = '\0';
    *bracket = '\0';
    /* Kotlin allows ( in a name, but not [. */
    AUTO_FREE char *method = copy_prefix(text, strcspn(text, strchr(text, '[') ? "[(" : ""));
    const char *const rest = text + strlen(method);
    return *method ? give_name(bracket + 1, method, *rest == '[' ? rest : "", ret_test)
                   : FOUND_NOTHING;
}

static Found read_notifier(const Jvm *jvm, uint64_t notifier, TestName *ret_test)
{
    return read_description(jvm, jvm_object_field(jvm, notifier, "description"), ret_test);
}

static Found read_test_case(const Jvm *jvm, uint64_t test, TestName *ret_test)
{
    AUTO_FREE char *method = jvm_object_text(jvm, test, "fName");
    AUTO_FREE char *class = method ? jvm_class_name(jvm, jvm_object_class(jvm, test)) : NULL;
    return class ? give_name(class, method, "", ret_test) : FOUND_NOTHING;
}

#define PLATFORM "org.junit.platform.engine.support.hierarchical."
#define JUPITER "org.junit.jupiter.engine.descriptor.TestMethodTestDescriptor."
#define STATEMENTS "org.junit.internal.runners.statements."

/* Each variable is still needed after the test, so compiled code keeps it too. */
static const struct {
    const char *method;
    unsigned local;
    Found (*read)(const Jvm *jvm, uint64_t object, TestName *ret_test);
} holders[] = {
    {PLATFORM "NodeTestTask.execute", 0, read_platform_task},
    {"org.junit.runners.ParentRunner.runLeaf", 4, read_notifier},
    {"junit.framework.TestCase.runBare", 0, read_test_case},
};

static const struct {
    const char *prefix;
    const char *phase;
} phases[] = {
    {JUPITER "invokeTestMethod", "call"},
    {JUPITER "invokeBefore", "setup"},
    {JUPITER "invokeAfter", "teardown"},
    {"org.junit.jupiter.engine.descriptor.TestFactoryTestDescriptor.invokeTestMethod", "call"},
    {"org.junit.jupiter.engine.descriptor.DynamicTestTestDescriptor.execute", "call"},
    {PLATFORM "NodeTestTask.prepare", "setup"},
    {PLATFORM "NodeTestTask.cleanUp", "teardown"},
    {STATEMENTS "InvokeMethod.", "call"},
    {STATEMENTS "RunBefores.", "setup"},
    {STATEMENTS "RunAfters.", "teardown"},
    {"org.junit.runners.BlockJUnit4ClassRunner.createTest", "setup"},
};

static const char test_annotations[] =
    "Lorg/junit/Test; Lorg/junit/jupiter/api/Test; Lorg/junit/jupiter/api/RepeatedTest; "
    "Lorg/junit/jupiter/api/TestFactory; Lorg/junit/jupiter/api/TestTemplate; "
    "Lorg/junit/jupiter/params/ParameterizedTest;";

static bool is_framework(const char *name)
{
    return after_prefix(name, "java.") || after_prefix(name, "jdk.") ||
           after_prefix(name, "sun.") || after_prefix(name, "org.junit.") ||
           after_prefix(name, "junit.");
}

/* The JDK generates classes for method handles and reflection, and drops them again. */
static bool is_lasting(const char *name)
{
    return is_framework(name) && !strstr(name, ".LambdaForm$") && !strstr(name, ".Generated");
}

static Found read_holder(const Jvm *jvm, const JvmFrame *frame, const char *name,
                         TestName *ret_test)
{
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        if (!same_text(name, holders[i].method))
            continue;
        const Found found =
            holders[i].read(jvm, jvm_frame_object(jvm, frame, holders[i].local), ret_test);
        jvm->reader->has_failed = false; /* the object may have moved, but the frames have not */
        return found;
    }
    return FOUND_NOTHING;
}

typedef struct {
    const Jvm *jvm;
    JunitFrames *frames;
    uint64_t
        other_methods[MOST_OTHER_METHODS]; /* a ring of the outermost that are no framework's */
    size_t other_count;
    size_t others_in_test; /* how many of them lie inside the running test's frame */
} Reading;

static void consider_junit_frame(Reading *reading, const JvmFrame *frame, const char *name)
{
    JunitFrames *const frames = reading->frames;
    for (size_t i = 0; !frames->phase && i < COUNT_OF(phases); i++)
        if (after_prefix(name, phases[i].prefix))
            frames->phase = phases[i].phase;
    frames->has_timeout |= after_prefix(name, STATEMENTS "FailOnTimeout$") ||
                           after_prefix(name, "org.junit.jupiter.api.AssertTimeout");
    /* An outer test counts only if its own code led here, as when it runs JUnit itself. */
    if (frames->running.name && reading->other_count == reading->others_in_test)
        return;
    TestName test = {0};
    const Found found = read_holder(reading->jvm, frame, name, &test);
    frames->is_outside_tests |= found == FOUND_CONTAINER;
    if (found != FOUND_TEST)
        return;
    test_name_free(&frames->running);
    frames->running = test;
    frames->running.phase = frames->phase;
    frames->phase = NULL;
    frames->place = frame->place;
    reading->others_in_test = reading->other_count;
}

static bool consider_frame(void *context, const JvmFrame *frame)
{
    Reading *const reading = context;
    JunitFrames *const frames = reading->frames;
    AUTO_FREE char *name = jvm_method_cached_name(reading->jvm, frame->method, is_lasting);
    if (!name)
        return false;
    if (!is_framework(name))
        reading->other_methods[reading->other_count++ % MOST_OTHER_METHODS] = frame->method;
    else if (after_prefix(name, "org.junit.") || after_prefix(name, "junit."))
        consider_junit_frame(reading, frame, name);
    const char *const concurrent = after_prefix(name, "java.util.concurrent.");
    /* A thread that waits in a ForkJoinPool runs other tasks meanwhile, on top of its own frames.
     */
    const bool is_boundary = (concurrent && after_prefix(concurrent, "ForkJoinPool")) ||
                             after_prefix(name, "jdk.internal.vm.Continuation.enter");
    frames->runs_any_task |= is_boundary || after_prefix(name, "java.util.TimerThread.") ||
                             (concurrent && after_prefix(concurrent, "ScheduledThreadPool"));
    frames->is_parallel |= is_boundary || (concurrent && after_prefix(concurrent, "ThreadPool"));
    return !is_boundary;
}

/* The body of a lambda in m is "lambda$m$0" from Java, and "m$lambda$0" from Kotlin. */
static uint64_t enclosing_test(const Jvm *jvm, uint64_t method)
{
    AUTO_FREE char *full_name = jvm_method_full_name(jvm, method);
    if (!full_name)
        return 0;
    const char *const name = strrchr(full_name, '.') + 1;
    const char *const in_java = after_prefix(name, "lambda$");
    const char *const end = in_java ? strchr(in_java, '$') : strstr(name, "$lambda");
    const char *const start = in_java ? in_java : name;
    AUTO_FREE char *outer = end ? copy_prefix(start, (size_t)(end - start)) : copy_text(name);
    const uint64_t test =
        jvm_class_annotated_method(jvm, jvm_method_class(jvm, method), outer, test_annotations);
    return end || test == method ? test : 0;
}

/* A test method that is itself running owns all that it calls. Lambdas only agree or disagree. */
static void find_written_in(const Reading *reading)
{
    JunitFrames *const frames = reading->frames;
    const size_t count = reading->other_count;
    for (size_t i = 1; i <= count && i <= MOST_OTHER_METHODS; i++) {
        const uint64_t method = reading->other_methods[(count - i) % MOST_OTHER_METHODS];
        const uint64_t test = enclosing_test(reading->jvm, method);
        if (test && frames->written_in && test != frames->written_in)
            frames->has_several_tests = true;
        else if (test)
            frames->written_in = test;
        if (test == method)
            break;
    }
}

void junit_read_thread(const Jvm *jvm, JunitFrames *ret_frames)
{
    *ret_frames = (JunitFrames){0};
    Reading reading = {.jvm = jvm, .frames = ret_frames};
    jvm_walk_thread(jvm, consider_frame, &reading);
    jvm->reader->has_failed = false;
    if (!ret_frames->running.name)
        find_written_in(&reading);
}

typedef struct {
    const Jvm *jvm;
    JvmPlace place;
    const char *name;
    bool is_running;
} Check;

/* Several inlined frames can share the place. */
static bool check_frame(void *context, const JvmFrame *frame)
{
    Check *const check = context;
    if (frame->place.return_slot != check->place.return_slot)
        return false;
    /* Not the cache, since a frame that has returned can lead anywhere. */
    AUTO_FREE char *name = jvm_method_full_name(check->jvm, frame->method);
    TestName test = {0};
    check->is_running = name && read_holder(check->jvm, frame, name, &test) == FOUND_TEST &&
                        same_text(test.name, check->name);
    test_name_free(&test);
    return !check->is_running;
}

bool junit_still_runs(const Jvm *jvm, JvmPlace place, const char *name)
{
    Check check = {jvm, place, name, false};
    jvm_walk_from(jvm, place, check_frame, &check);
    jvm->reader->has_failed = false;
    return check.is_running;
}

bool junit_name_method(const Jvm *jvm, uint64_t method, TestName *ret_test)
{
    AUTO_FREE char *name = jvm_method_full_name(jvm, method);
    AUTO_FREE char *types = jvm_method_parameters(jvm, method);
    if (!name || !types)
        return false;
    char *const dot = strrchr(name, '.');
    *dot = '\0';
    return give_name_and_types(name, dot + 1, types, ret_test) == FOUND_TEST;
}

void junit_frames_free(JunitFrames *frames)
{
    test_name_free(&frames->running);
}
