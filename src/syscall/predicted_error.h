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
