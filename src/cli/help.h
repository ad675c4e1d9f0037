/* --help, written from the tables of commands and options. */
#pragma once

#include "cli/commands.h"

#include <stdio.h>

void help_print_overview(FILE *out);
void help_print_command(const Subcommand *command, FILE *out);
