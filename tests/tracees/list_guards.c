/*
 * Usage: list_guards PATH...
 * Prints the guards below the working directory, as JSON lines. With USES in the environment, it
 * rewrites their files in place instead. That has a digit of GuardUse bits for each guard, and
 * its last digit serves for the rest.
 */
#include "base/pathname.h"
#include "base/text.h"
#include "survey/guards.h"

#include <jansson.h>
#include <stdio.h>
#include <sys/param.h>

static void print_guard(const Guard *guard)
{
    AUTO_FREE char *forced = guard_forced_condition(guard);
    json_t *const line = json_pack("{ss sI sI sb so?}", "file", guard->source->name, "start",
                                   (json_int_t)guard->start, "end", (json_int_t)guard->end,
                                   "trips_if", guard->trips_if, "forced", json_string(forced));
    json_dumpf(line, stdout, 0);
    json_decref(line);
    putchar('\n');
}

static void rewrite_files(const Guards *guards, const char *digits)
{
    AUTO_FREE uint8_t *uses = allocate_zeroed(guards->count, 1);
    const size_t last = strlen(digits) - 1;
    for (size_t i = 0; i < guards->count; i++)
        uses[i] = (uint8_t)(digits[MIN(i, last)] - '0');
    for (size_t i = 0; i < guards->count; i++) {
        const SourceFile *const source = guards->items[i].source;
        if (i > 0 && source == guards->items[i - 1].source)
            continue;
        AUTO_FREE char *text = guards_rewrite(guards, uses, source);
        FILE *const file = fopen(source->path, "we");
        if (!file || fputs(text, file) < 0 || fclose(file) != 0)
            fatal("cannot rewrite a file");
    }
}

int main(int argc, char **argv)
{
    AUTO_FREE char *root = path_real(".");
    AUTO_LIST StringList paths = {0};
    for (int i = 1; i < argc; i++)
        list_add_owned(&paths, path_canonical(root, argv[i], true));
    Sources sources = {.root = root};
    Guards guards = {0};
    Error error;
    const int result = guards_find(&sources, &paths, &guards, &error);
    const char *const digits = getenv("USES");
    if (result == 0 && digits && *digits)
        rewrite_files(&guards, digits);
    else
        for (size_t i = 0; i < guards.count; i++)
            print_guard(&guards.items[i]);
    free(guards.items);
    sources_free(&sources);
    return result < 0 ? error_print(&error) : 0;
}
