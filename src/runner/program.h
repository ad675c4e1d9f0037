/* An executable file, and what it has been found to hold. It is looked at once for a whole run. */
#pragma once

#include "base/map.h"
#include "stack/elf.h"

#include <sys/types.h>

typedef struct {
    char *path;
    pid_t tid; /* a thread that is running it now */
    Map answers;
} Program;

/* Returns the program that a thread is running, or NULL. `programs` owns it. */
Program *program_of(Map *programs, pid_t tid);
void programs_free(Map *programs);

bool program_has_section(Program *program, const char *section);

/* Whether a section holds `text`; if `is_whole`, as the end of a string. */
bool program_holds(Program *program, const char *section, const char *text, bool is_whole);

/* Whether it defines or imports a symbol whose name holds `text`. */
bool program_mentions(Program *program, const char *text);
