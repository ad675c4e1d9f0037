/*
 * What a built-in hook says of a thread, or of a call that it hands to another thread. A notice
 * stays in the tracee's memory, so changing it costs no stop. doc/hooks.md has the format.
 */
#pragma once

#include "model/effect.h"
#include "model/origin.h"
#include "syscall/call.h"

typedef struct {
    bool is_given; /* without a name, it says that no test is responsible */
    TestName test; /* its `runner` is only lent, from `text` */
    Stack frames;
    bool runs_test;   /* its thread is the one in which the test itself runs */
    const char *call; /* the runtime's word for a call that was handed over */
    char *text;
} Notice;

typedef struct {
    NoticePlace place;
    pid_t tid; /* whose it is; with a path, the thread that took the call, or 0 */
} PlacedNotice;

/* Those of one program image, the oldest first. */
typedef ARRAY_OF(PlacedNotice) Notices;

void notices_add(Notices *notices, pid_t tid, const NoticePlace *place);
void notices_end_thread(Notices *notices, pid_t tid);

/* A forked process has a copy of the forking thread's. */
void notices_fork(const Notices *parent, pid_t forking, pid_t child, Notices *ret_notices);

/* Reads the one that holds for a stopped thread. `call` may be NULL. */
void notices_read(Notices *notices, pid_t tid, const Call *call, Notice *ret_notice);

void notices_free(Notices *notices);

void notice_free(Notice *notice);
#define AUTO_NOTICE __attribute__((cleanup(notice_free)))
