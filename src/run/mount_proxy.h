/* Landlock forbids all mounting, so an allowed mount is made by the tracer, which it does not bind.
 */
#pragma once

#include "syscall/call.h"

/* Makes the call in the caller's namespaces, and returns its result. */
long mount_on_behalf(const Call *call);
