/* What every file of unit tests shares. */
#pragma once

#include <check.h>

typedef Suite *SuiteMaker(void);

void register_suite(SuiteMaker *make);

/* Adds a suite to the test program. Write it at file scope, after the function. */
#define REGISTER_SUITE(make)                                       \
    __attribute__((constructor)) static void register_##make(void) \
    {                                                              \
        register_suite(make);                                      \
    }

/*
 * Gives each test of `tcase` an empty directory as its working directory and as HOME.
 * It is removed at the end, also if the test fails.
 */
void use_scratch_directory(TCase *tcase);

/* The running test's directory: absolute, with no symlink in it. */
const char *scratch_directory(void);
