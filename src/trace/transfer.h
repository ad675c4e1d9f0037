/* Finishing a blocking write or read that a signal cut short, piece by piece. */
#pragma once

#include "trace/tracer.h"

/* Whether `call`, which moved `done` bytes, would have gone on if it had not been woken. */
bool transfer_is_cut_short(const Task *task, const RawCall *call, uint64_t done);

/* After such a call, with its registers: sends the thread back for the rest. */
void transfer_resume(Task *task, const Registers *registers, const RawCall *call);

/* At the exit of a piece. */
void transfer_advance(Task *task, long result);

/* Another signal came before the next piece began: the call returns what it has so far. */
void transfer_abandon(Task *task);
