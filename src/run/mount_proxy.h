/* Landlock forbids all mounting, so an allowed mount is made from outside the wall. */
#pragma once

#include "syscall/call.h"

/* Makes the call in the caller's namespaces, and returns its result. */
long mount_on_behalf(const Call *call);
