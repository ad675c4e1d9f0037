/* The options that the user gave, in order, from the config file and the command line. */
#pragma once

#include "base/clock.h"
#include "base/memory.h"
#include "cli/options.h"

#include <sys/types.h>

typedef struct {
    OptionId option;
    char *value;  /* NULL for an option that takes none */
    char *origin; /* "FILE:LINE", or NULL for a flag */
    char *tests;  /* the glob of its [test GLOB] section, or NULL */
} Choice;

/* A zeroed Choices is an empty one. */
typedef ARRAY_OF(Choice) Choices;

/* Returns the new choice, which is in no section. */
Choice *choices_add(Choices *choices, OptionId option, const char *value, const char *origin);
void choices_add_all(Choices *choices, const Choices *more);

/* Returns NULL for an option that was not given. */
const Choice *choices_last(const Choices *choices, OptionId option);

/* Of two options that cancel each other, whether `option` was given, and after any `rival`. */
bool choices_prefer(const Choices *choices, OptionId option, OptionId rival);

/* Fills in an error that says where the choice was made and what it should be, and returns -1. */
int choice_refuse(const Choice *choice, const char *expected, Error *error);

/* Leaves *duration as it is if the option is not given. */
int read_seconds(const Choices *choices, OptionId option, Nanoseconds *duration, Error *error);

/* Whether output to `fd` is to be in color. */
int read_color(const Choices *choices, int fd, bool *ret_has_color, Error *error);

/* In bytes. K, M, G and T stand for powers of 1024. Leaves *size as it is if none is given. */
int read_size(const Choices *choices, OptionId option, off_t *size, Error *error);

/* Gives the value's place among the option's words. The first is the default. */
int read_word(const Choices *choices, OptionId option, size_t *ret_index, Error *error);

void choices_free(Choices *choices);
