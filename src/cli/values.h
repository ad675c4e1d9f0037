/* The values of options that are neither patterns nor paths. */
#pragma once

#include "base/clock.h"
#include "cli/choices.h"
#include "run/settings.h"

/* Leaves *duration as it is if the option is not given. */
int read_seconds(const Choices *choices, OptionId option, Nanoseconds *duration, Error *error);

/* Whether output to `fd` is to be in color. */
int read_color(const Choices *choices, int fd, bool *ret_has_color, Error *error);

/* In bytes. K, M, G and T stand for powers of 1024. */
int read_size_limit(const Choices *choices, off_t *ret_size, Error *error);

/* Gives the value's place among the option's words. The first is the default. */
int read_word(const Choices *choices, OptionId option, size_t *ret_index, Error *error);
