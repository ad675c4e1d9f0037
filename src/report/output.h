/* What a survey's run printed, which the store keeps beside its inventory. */
#pragma once

#include "base/memory.h"

char *output_path_beside(const char *inventory_path) NEVER_NULL;
