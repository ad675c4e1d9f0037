/* What each kind of shadow must provide, and what the kinds share. */
#pragma once

#include "base/error.h"
#include "syscall/call.h"

#include <errno.h>

typedef struct {
    const char *kind; /* "auto", or the name of a ShadowKind */
    const char *workspace;
    const char *working_directory;
    const StringList *vital;   /* directories without which there is no shadow to speak of */
    const StringList *sockets; /* outside Unix sockets that must stay reachable */
    const StringList *outputs; /* the files that COMMAND inherits open for writing */
    RunResources *resources;   /* it is told what the run will take for the host */
} ShadowSetup;

/* What a shadow makes of a call that has run. */
typedef struct {
    long result;
    bool is_to_repeat;
    bool has_moved_by_copy; /* a rename made new files, and whoever held the old ones must follow */
    const char *difference; /* how the shadow fell short of a real disk, or NULL */
} ShadowedResult;

/* What it makes of a call that is about to. */
typedef struct {
    int refusal; /* the errno that the call gets in place of running, or 0 */
    const char *difference;
} Admission;

/* The difference for a call that fails for want of room, which the host may well have had. */
static const char full_disk[] = "the disk that holds the shadow is full";

static inline bool is_full(long result)
{
    return result == -ENOSPC || result == -EDQUOT;
}

/* The difference for a change to a file whose copy could not be given all its names. */
static const char split_links[] = "it has other hard links, which do not see the change";

typedef struct Shadow Shadow;

typedef struct {
    const char *name;
    int (*make)(const ShadowSetup *setup, Shadow **ret_shadow, Error *error);

    /* In the child, before it becomes COMMAND. It may be NULL. */
    int (*enter)(const Shadow *shadow, Error *error);

    /* Stops showing the host's own output where the effect would change it. It may be NULL. */
    void (*withdraw)(Shadow *shadow, Effect *effect);

    /* Whether a change at this place stays in the shadow. It may correct what the place says. */
    bool (*holds)(const Shadow *shadow, const Tracee *tracee, Place *place);

    /* Before and after a call that it holds. `prepare` may be NULL. */
    Admission (*prepare)(Shadow *shadow, const Call *call);
    ShadowedResult (*repair)(Shadow *shadow, Call *call, long result);

    /* Before the tracer itself changes a file that it holds, as `prepare` is. It may be NULL. */
    void (*prepare_file)(Shadow *shadow, const char *path, const struct stat *info);

    /* The rest is for a shadow that copies files in by itself, and else NULL. */
    /* Brings in a file or a whole tree that the tracer is to change. Returns a negative errno. */
    int (*copy_in)(Shadow *shadow, const char *path);

    /* Brings in what a call will change; with `is_recorded`, also what it will throw away. */
    Admission (*admit)(Shadow *shadow, Call *call, bool is_recorded);

    /* Points any call that is about to run at the files that the run takes them for. */
    void (*redirect)(Shadow *shadow, Call *call);

    void (*free)(Shadow *shadow);
} ShadowKind;

/* Each kind's own state starts with this. */
struct Shadow {
    const ShadowKind *kind;
    View view;
    const char *only_writable; /* if set, no write outside this directory need ever succeed */
    void (*follow)(const char *from, const char *to, bool is_deleted); /* as trace_follow_move */
};
