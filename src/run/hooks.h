/* Makes a runtime load its built-in hook, and keeps that from the suite and from the record. */
#pragma once

#include "run/session.h"

/* For a thread that is stopped at the end of an exec. A failure costs only names. */
void hooks_load(Session *session, const Subject *subject, const Invocation *invocation);

/* Whether the call is a runtime's try at caching a hook, such as Python's in __pycache__. */
bool hooks_are_target_of(const Session *session, const Call *call);
