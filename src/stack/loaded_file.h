/* The symbols of a process's program, or of a library that it has loaded. */
#pragma once

#include "stack/elf.h"

#include <sys/types.h>

typedef struct {
    ElfFile elf;
    char *path;
    uint64_t shift; /* from where the file asks to be loaded to where it is */
} LoadedFile;

/*
 * Opens the file that defines `symbol`: the program, or else a library whose name matches one of
 * the globs. Returns false, with nothing to close, if there is none.
 */
bool loaded_file_open(pid_t tid, const char *library_globs, const char *symbol,
                      LoadedFile *ret_file);

/* Where a symbol is in the process, or 0 if the file does not define it. */
uint64_t loaded_file_symbol(const LoadedFile *file, const char *symbol);

void loaded_file_close(LoadedFile *file);
