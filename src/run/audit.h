/* The audit mode: what is allowed happens, and everything else is refused. */
#pragma once

#include "run/session.h"

/* Fills in the observer's callbacks for calls. Its context is the Session. */
void audit_observe(Observer *observer);
