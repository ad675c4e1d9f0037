/*
 * A policy over a small world in the test's directory: home/, repo/ (the root), shared/ (the
 * inherited TMPDIR) and home/state/store/. Relative paths start at the test's directory.
 */
#pragma once

#include "policy/policy.h"

#include <check.h>

typedef struct {
    Policy *policy;
    StringList environment;
    Actor actor;
    StringList kept; /* the results of `at` */
} World;

extern World world;

/* Adds a test case in whose tests `world` is ready. */
TCase *add_world_case(Suite *suite, const char *name);

/* Starts the policy afresh, with a variable that names a path. */
void set_path_variable(const char *name, const char *path);

/* Starts the policy afresh, for a run of a shell with this script. */
void set_command(const char *script);

const char *at(const char *path);

/* Makes a file with its parents, or a directory if the path ends in a slash. */
void make(const char *path);
void make_with_text(const char *path, const char *text);

/* Adds a rule as a flag given in the root. */
void add_rule(RuleKind kind, const char *pattern);

Effect effect_on(Op op, const char *path);
Verdict verdict_on(Op op, const char *path);
bool allows(Op op, const char *path);
bool allows_move(const char *from, const char *to, bool exchanges);

/* Does an allowed create, mkdir, delete or rmdir for real, and tells the policy, as a run would. */
void perform(Op op, const char *path);

bool is_in_writable_tree(const char *path);
