/* The command that runs just the test behind an escape. */
#pragma once

#include "model/records.h"
#include "report/page.h"

/* Tests that one command is to run. They have one runner, and the first was seen in `command`. */
typedef struct {
    const CommandTree *commands;
    const char *root;
    CommandId command;
    const TestName *const *tests;
    size_t test_count;
} RerunRequest;

/* Adds the words of a command for the directory where the run began. False if there can be none. */
bool rerun_words(const RerunRequest *request, StringList *words);

/* How many of a command's words it takes to start one of `programs`, or 0 if they do not. */
size_t launcher_length(const StringList *argv, const char *programs);

/* Appends a command line for the directory where the run began. False if there can be none. */
bool append_rerun(Buffer *out, const Page *page, const EffectRecord *culprit);
