/* The part of a native stack that the user wrote. */
#pragma once

#include "base/list.h"
#include "report/landmarks.h"

#include <jansson.h>

/* Adds a printable line for each of the first few. `program` is the test's own, or NULL. */
void describe_own_frames(const json_t *stack, const Landmarks *landmarks, const char *program,
                         StringList *lines);
