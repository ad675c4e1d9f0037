/* A module's DWARF, through libdw. Only the file itself is read: no server is ever asked. */
#pragma once

#include "model/origin.h"

#include <libelf.h>
#include <stdint.h>

typedef struct DebugInfo DebugInfo;

/* Borrows the file. */
DebugInfo *debug_info_open(Elf *elf);
void debug_info_close(DebugInfo *info);

/* Adds a frame for the function at an address, after one for each that is inlined there. */
void debug_info_describe(DebugInfo *info, uint64_t address, Stack *stack);

/* How to find the caller of the code at an address, or NULL. It lasts as long as `info`. */
struct Dwarf_Frame_s *debug_info_frame_rules(DebugInfo *info, uint64_t address);
