/* The tracer's own signals: passed on to COMMAND, as if the tracer were not there. */
#pragma once

#include "trace/tracer.h"

/*
 * From the first of these to the second, signals that would kill this process wait, and those that
 * come during `trace_command` go to COMMAND. So there is always time to clean up.
 */
void relay_hold(void);
void relay_release(void);

/* Between these two, signals and the alarm interrupt the wait for tracees. */
int relay_start(Error *error);
void relay_stop(void);

/* For the child: the mask and the dispositions that we were started with. */
void relay_restore_inherited(void);

/* Whether a signal came, or the alarm rang, since the last time that this was asked. */
bool relay_needs_attention(void);
void relay_ask_for_attention(void);

/* 0 for no alarm. */
void relay_set_alarm(Nanoseconds when);

/* COMMAND got this signal directly, so ours, if we got one too, is not to be passed on. */
void relay_note_delivery(int signal);

/* Passes on the signals that are due. Returns when to be called next, or 0. */
Nanoseconds relay_forward(Tracer *tracer);

/* If the terminal suspended COMMAND, suspends the tracer too, so that the shell sees it. */
void relay_follow_stop(Tracer *tracer);
