/* Carrying out a Rewrite. New arguments lie in memory that belongs to the calling thread alone. */
#pragma once

#include "trace/tracer.h"

/* At a call's entry. Returns true if it first has to get that memory, and will be made again. */
bool argument_rewrite_provide_scratch(Task *task, Abi abi);
void argument_rewrite_take_scratch(Task *task, long result);

/* A new thread takes over the memory of one that has exited, and a new process its parent's. */
void argument_rewrite_inherit(Task *child, const Task *parent);
void argument_rewrite_release(Task *task);
void argument_rewrite_forget(Task *task);

/* At the call's entry. Returns false if the call has become a gap. */
bool argument_rewrite_apply(Task *task, Call *call);

/* At its exit: puts back the registers that the program expects, but for the result. */
void argument_rewrite_undo(Task *task, long result);
