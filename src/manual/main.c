/*
 * fill_in SOURCE-DOC-DIRECTORY SCHEMA-DIRECTORY DOC-DIRECTORY < TEMPLATE
 *
 * Runs during the build, and is not installed. The last two are where those files will be.
 */
#include "config.h"

#include "base/pathname.h"
#include "base/text.h"
#include "manual/parts.h"

#include <err.h>
#include <stdio.h>

static const struct {
    const char *line;
    void (*print)(void);
} parts[] = {
    {"@SYNOPSIS@\n", print_mdoc_synopsis}, {"@COMMANDS@\n", print_mdoc_commands},
    {"@OPTIONS@\n", print_mdoc_options},   {"@SETTINGS@\n", print_mdoc_settings},
    {"@BASH@\n", print_bash_tables},       {"@ZSH@\n", print_zsh_tables},
    {"@FISH@\n", print_fish_tables},
};

typedef struct {
    const char *name;
    const char *value;
} Variable;

static bool print_part(const char *line, const char *source)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (same_text(line, parts[i].line)) {
            parts[i].print();
            return true;
        }
    }
    if (!same_text(line, "@INVENTORY@\n"))
        return false;
    AUTO_FREE char *schema = path_join(source, "inventory.schema.json");
    if (!print_mdoc_schema(schema))
        errx(EXIT_FAILURE, "cannot describe %s", schema);
    return true;
}

/* `variables` ends with a NULL name. */
static void print_with_values(const char *text, const Variable *variables)
{
    while (*text) {
        const Variable *variable = variables;
        while (variable->name && !after_prefix(text, variable->name))
            variable++;
        if (variable->name)
            fputs(variable->value, stdout);
        else
            putchar(*text);
        text += variable->name ? strlen(variable->name) : 1;
    }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(EXIT_FAILURE, "usage: fill_in SOURCE-DOC-DIRECTORY SCHEMA-DIRECTORY DOC-DIRECTORY");
    const Variable variables[] = {
        {"@VERSION@", PACKAGE_VERSION}, {"@SCHEMADIR@", argv[2]}, {"@DOCDIR@", argv[3]}, {0}};
    AUTO_FREE char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;)
        if (!print_part(line, argv[1]))
            print_with_values(line, variables);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "cannot copy the template");
    return EXIT_SUCCESS;
}
