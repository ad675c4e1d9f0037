/* Mutations of any origin as a find-and-replace registry. */
#pragma once

#include "survey/schedule.h"

#include <stdio.h>

void write_registry(const Schedule *schedule, FILE *out);
