/* A run's inputs in words. Those that are escapes are left to the list of escapes. */
#pragma once

#include "analysis/command_tree.h"
#include "analysis/run_directories.h"
#include "report/description.h"

/* Set the first three, and zero the rest. `run` is NULL for a survey, which has no inputs. */
typedef struct {
    Run *run;
    const RunDirectories *directories;
    const CommandTree *command_tree;
    Cursor cursor;

    /* The current input. */
    const InputRecord *input;
    Description description;
} InputText;

/* Returns false past the last. */
bool input_text_next(InputText *text);

void input_text_free(InputText *text);
#define AUTO_INPUT_TEXT __attribute__((cleanup(input_text_free)))

/* How many there are to tell of. */
size_t count_inputs(Run *run);
