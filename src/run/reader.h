/* Who makes a read: a test, the project's code outside any test, or the runner. */
#pragma once

#include "run/session.h"

/* Set the first three, and zero the rest. To find the rest out takes time, so it waits. */
typedef struct {
    Session *session;
    const Subject *subject;
    const Call *call;
    bool has_test;
    bool has_source;
    TestName test;
    Frame source;
    LazyStack stack;
} Reader;

/* Its name is NULL outside any test. */
const TestName *reader_test(Reader *reader);
const Frame *reader_source(Reader *reader);

/* Whether a test or a line of the project is behind the call. */
bool reader_is_project(Reader *reader);

/* Whether neither is, and the process is a test runner or a tool that one started. */
bool reader_is_runner(Reader *reader);

/* Whether a preset or a runner has a program of this name. */
bool is_runners_program(const char *path);

/* After an exec: notes whose the process is now, and where its libraries are. */
void reader_note_program(Session *session, const Subject *subject, const ExecRequest *request);

void reader_free(Reader *reader);
#define AUTO_READER __attribute__((cleanup(reader_free)))
