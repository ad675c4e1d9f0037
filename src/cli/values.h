/* The values of options that are neither patterns nor paths. */
#pragma once

#include "base/clock.h"
#include "cli/choices.h"
#include "run/run.h"

/* Gives 0 if there is no timeout. */
int read_timeout(const Choices *choices, Nanoseconds *ret_timeout, Error *error);

/* Whether output to `fd` is to be in color. */
int read_color(const Choices *choices, int fd, bool *ret_has_color, Error *error);

/* In bytes. K, M, G and T stand for powers of 1024. */
int read_size_limit(const Choices *choices, off_t *ret_size, Error *error);

int read_stacks(const Choices *choices, StackChoice *ret_stacks, Error *error);
