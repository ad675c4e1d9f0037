/* How Ruby is started, for the rerun lines of its runners. */
#pragma once

#include "runner/runner.h"

bool is_ruby(const char *word);

/* The index of the first word after the interpreter's own options. */
size_t ruby_script_index(const StringList *argv);

/* Adds "bundle exec" if that is among the words. */
void ruby_add_bundler(Rerun *rerun, const StringList *words);
