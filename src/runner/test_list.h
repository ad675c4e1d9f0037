/* The tests that a build tree lists, for a runner that tells a test nothing but its command. */
#pragma once

#include "runner/runner.h"

typedef struct {
    char *name;
    char *group; /* or NULL */
    StringList argv;
    bool is_partial;        /* `argv` is only the start of its command, so it is never named */
    char *directory;        /* NULL if it is not known */
    StringList environment; /* NAME=VALUE, where the value may be a part of the real one */
} ListedTest;

typedef struct {
    ListedTest *items;
    size_t count;
    size_t appended_words;       /* how many the runner adds to each command */
    const char *appended_option; /* how a word starts that it may add after those, or NULL */
    bool changes_environment;    /* whether it may set any variable for all of them */
} ListedTests;

/* A runner's process that has its log open, and so is running tests. */
typedef struct {
    const View *view;
    const StringList *argv;
    const char *build_tree;
    const char *log_name;
} RunningLauncher;

typedef struct {
    const char *log_directory; /* as "/NAME/", below the top of the build tree */
    void (*read)(const RunningLauncher *launcher, ListedTests *ret_tests);
} TestListFormat;

/* A launcher shares it with its forks. It makes *list if that is NULL. */
TestList *test_list_share(TestList **list, pid_t launcher);
void test_list_release(TestList *list);

/* The one test that the launcher can have meant by this program, or NULL. */
const ListedTest *test_list_find(const TestListFormat *format, const Invocation *invocation);
