/* Which command each process is running, kept in step with the journal. */
#pragma once

#include "run/session.h"

/* Fills in the observer's callbacks for the life of processes. Its context is the Session. */
void commands_observe(Observer *observer);
