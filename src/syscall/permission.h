/* Whether file permissions would let the caller through: an errno if surely not, else 0. */
#pragma once

#include "syscall/call.h"

/* `mode` is R_OK or W_OK. */
int permission_to_access(const Call *call, const Place *place, int mode);
int permission_to_add(const Call *call, const Place *place);
int permission_to_remove(const Call *call, const Place *place);
int permission_to_link(const Call *call, const Place *source);

/* Whether the caller owns the file, or has the capability that makes up for that. */
bool acts_as_owner(const Call *call, const struct stat *info, int capability);

/* Whether a call that sets times needs the owner: whoever may write a file may set both to now. */
bool chooses_times(const Call *call);
