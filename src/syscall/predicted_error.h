/*
 * The error with which the kernel would refuse a file call, found without making it. 0 means that
 * it might succeed: in doubt these say 0, and the call counts as harmful.
 */
#pragma once

#include "syscall/call.h"

int predict_open(const Call *call);
int predict_attribute(const Call *call);
int predict_remove(const Call *call);
int predict_make(const Call *call);
int predict_rename(const Call *call);
int predict_link(const Call *call);

/* The same for file permissions alone. `mode` is R_OK or W_OK. */
int permission_to_access(const Call *call, const Place *place, int mode);

/* Whether the caller owns the file, or has the capability that makes up for that. */
bool acts_as_owner(const Call *call, const struct stat *info, int capability);

/* Whether a call that sets times needs the owner: whoever may write a file may set both to now. */
bool chooses_times(const Call *call);
