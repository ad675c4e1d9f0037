/* How each language spells a rewritten condition: `(C) && X` or `(C) || X`, with a fixed X. */
#pragma once

#include "base/buffer.h"
#include "survey/guards.h"

typedef struct {
    const char *before; /* the condition */
    const char *after;
    const char *end;
    /* These two are indexed by a truth value. */
    const char *goes_on_if[2];
    const char *literal[2];
    /* An X that makes a call on a path, and then has the truth value that indexes `end`. */
    struct {
        const char *before_path;
        const char *after_path;
        const char *end[2];
    } call;
    /* If set, returns that X instead, for a language in which it depends on the guard. */
    char *(*make_call)(const Guard *guard, const char *path, bool value);
    /* If set, adds to a file what that call needs. */
    void (*declare_call)(Buffer *text);
    /* If set, returns a forced condition in a form that the compiler accepts. */
    char *(*adapt_forced)(const Guard *guard, const char *forced);
} GuardSyntax;

extern const GuardSyntax c_syntax;
extern const GuardSyntax go_syntax;
extern const GuardSyntax java_syntax;
extern const GuardSyntax javascript_syntax;
extern const GuardSyntax php_syntax;
extern const GuardSyntax python_syntax;
extern const GuardSyntax ruby_syntax;
extern const GuardSyntax rust_syntax;
extern const GuardSyntax shell_syntax;
extern const GuardSyntax typescript_syntax;
