/* A stopped system call, decoded. Decoding looks and remembers; it never touches the tracee. */
#pragma once

#include "model/gap.h"
#include "syscall/row.h"
#include "tracee/proc.h"

typedef enum {
    CALL_PLAIN,    /* judge its effects, if it has any */
    CALL_ANSWERED, /* it is not to run, and returns `answer` */
    CALL_UNSEEN,   /* the same, and it is a gap */
    CALL_EXEC,
    CALL_MARKER, /* it names the current test, and returns `answer` */
    CALL_TRIP,   /* a guard tells that it tripped; `marker` is its number */
    CALL_NOTICE, /* a built-in hook says where a notice is */

    /* Calls that the tracer must help along if it is to go unnoticed. */
    CALL_UNTRACED_CLONE,
    CALL_TIMED_WAIT,
    CALL_PTRACE,
    CALL_WAIT_FOR_TRACEE,
    CALL_DUMPABLE,
    CALL_NO_NEW_PRIVS,
} CallKind;

enum {
    INTERCEPT_NOTHING = -1,
    INTERCEPT_EVERYTHING = -2
};

typedef struct {
    int directory; /* where a relative path starts */
    char *path;
    StringList argv;
    StringList environment;
} ExecRequest;

void exec_request_free(ExecRequest *request);

/* A hook makes this call: readv(NOTICE_DESCRIPTOR, {notice, path}). No descriptor is as high. */
enum {
    NOTICE_DESCRIPTOR = 0x7ffffff5
};

typedef struct {
    uint64_t address;
    size_t size;
    char *path; /* of a call that another thread will make; NULL for the caller's own notice */
} NoticePlace;

/* A signal to a group that reaches beyond the run, so that it must be delivered one by one. */
typedef struct {
    bool is_mixed;
    bool includes_tracer;
    int signal;
    PidList own;
    PidList outside;
} GroupSignal;

/* Where one of a call's paths led under redirection: the Place, without its descriptor. */
typedef struct {
    char *path;
    char *last_link;
    int error;
    Ending ending;
    bool is_unreachable;
    bool is_descriptor;
    bool is_in_view;
    bool is_diverted;
} PathUse;

/* A plan for a call to run otherwise than it was made. The tracer applies and undoes it. */
typedef struct {
    bool is_wanted;
    RawCall raw;
    uint64_t scratch;
    Buffer image;
    int stale_descriptor;
    char *fresh_path;
} Rewrite;

struct Call {
    RunResources *resources;
    Tracee tracee;
    RawCall raw;
    const Syscall *syscall;  /* NULL for one that is in neither table */
    const char *multiplexed; /* see `call_redecode` */

    CallKind kind;
    long answer;
    GapKind gap;
    char *gap_detail;

    Effect *effects;
    size_t effect_count;
    uint64_t flags;
    mode_t mode; /* that an open asks for its new file */

    /* The errno with which the kernel is known to refuse the call, and how to find out more. */
    int refusal;
    int (*predict)(const Call *call);
    bool supposes_writable_mounts; /* in its predicted error */

    /* Notes in `resources` what the call made, once it has succeeded. */
    void (*settle)(Call *call, long result);
    uint32_t maker; /* the observer's number for the caller, kept with what the call makes */

    /* Plain writes to this descriptor must stop from now on. */
    int descriptor_to_intercept;
    bool may_skip_interception; /* rather than take a privilege from the process */

    bool changes_mounts;
    bool mounts_overlay;   /* its file effects are on the directories that will take the writes */
    bool makes_ipc_object; /* it is in `ipc_underway`, and is settled even if it fails */
    bool opens_nameless_file;
    bool is_core_dump; /* no call at all, and so it has no arguments */
    char *marker;
    NoticePlace notice;
    ExecRequest exec;
    GroupSignal group;

    bool is_shadowed;  /* its effects are to land in the shadow */
    bool is_abandoned; /* its thread ended while it waited, so it is only to be recorded */

    /* Under redirection. */
    PathUse *uses;
    size_t use_count;
    Rewrite rewrite;
    void *amend_context; /* these two are for a `settle` that corrects the call's answer */
    char *amend_path;
};

Call *call_new(RunResources *resources, const Tracee *tracee, const Syscall *syscall);

/* The errno with which the kernel would refuse the call anyway, or 0 if it might not. */
int call_predicted_error(const Call *call);

/* Whether a read-only mount is all that stands in the call's way. */
bool call_needs_only_writable_mount(const Call *call);

void call_free(Call *call);

/* What each thread is given of its own for new arguments. */
enum {
    SCRATCH_SIZE = 256 * 1024
};

/* Returns the address that these bytes will have in the tracee. */
uint64_t rewrite_place(Call *call, const void *bytes, size_t size);

void rewrite_argument(Call *call, Operand operand, uint64_t value);
void rewrite_number(Call *call, long number);

/* Before the call is made, the descriptor is opened afresh on `path`, which this takes. */
void rewrite_descriptor(Call *call, int fd, char *path);

/* Whether it can be left stopped and be decoded again later. A core dump is no real call. */
bool call_can_wait(const Call *call);
