/* Reads the command line. */
#pragma once

#include "cli/commands.h"

/* `words` follow the command's name and end in NULL. Free `arguments` whatever the result. */
int arguments_parse(const Subcommand *command, char *const *words, Arguments *arguments,
                    Error *error);

void arguments_free(Arguments *arguments);
