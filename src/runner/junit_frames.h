/* What the frames of a JVM's thread say about the JUnit test that it works for. */
#pragma once

#include "model/origin.h"
#include "stack/jvm_frames.h"

/* A test's scope is its name with its parameters' types in (), or JUnit 4's case in [], if any. */
typedef struct {
    TestName running; /* the test that JUnit runs in this thread */
    JvmPlace place;   /* of the frame that tells so */
    bool is_parallel; /* a pool runs it, so others may run beside it */

    /* For a thread that has none. */
    bool is_outside_tests; /* JUnit is at work for a whole class, or between tests */
    bool has_timeout;      /* JUnit made the thread for one test */
    bool runs_any_task;    /* its pool hands out work in no relation to who started the thread */
    bool has_several_tests;
    uint64_t written_in; /* the test method that holds the code which is running, or 0 */
    const char *phase;
} JunitFrames;

void junit_read_thread(const Jvm *jvm, JunitFrames *ret_frames);

/* Whether the frame at `place` still runs the test with this name. */
bool junit_still_runs(const Jvm *jvm, JvmPlace place, const char *name);

/* Names a test after its method alone, which is right only if no other class inherits that. */
bool junit_name_method(const Jvm *jvm, uint64_t method, TestName *ret_test);

void junit_frames_free(JunitFrames *frames);
#define AUTO_JUNIT_FRAMES __attribute__((cleanup(junit_frames_free)))
