/* What the templates ask for, each with a line of its own that reads @NAME@. */
#pragma once

#include <stdbool.h>

/* These print to standard output. */
void print_mdoc_synopsis(void);
void print_mdoc_commands(void);
void print_mdoc_options(void);
void print_mdoc_settings(void);
void print_bash_tables(void);
void print_zsh_tables(void);
void print_fish_tables(void);

/* Returns false if the file cannot be read, or a key in it has no description. */
bool print_mdoc_schema(const char *path);
