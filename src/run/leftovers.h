/* What a run left behind besides processes. */
#pragma once

#include "run/session.h"

/* Lists files in shared temp directories, and removes the run's private System V objects. */
void settle_leftovers(Session *session);
