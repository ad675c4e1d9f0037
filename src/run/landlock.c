#include "run/landlock.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "syscall/decode.h"

#include <linux/landlock.h>
#include <linux/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef LANDLOCK_ACCESS_FS_REFER
#define LANDLOCK_ACCESS_FS_REFER (1ULL << 13)
#endif
#ifndef LANDLOCK_ACCESS_FS_TRUNCATE
#define LANDLOCK_ACCESS_FS_TRUNCATE (1ULL << 14)
#endif

/* Before version 2, Landlock forbids every rename from one directory to another. */
enum {
    VERSION_WITH_REFER = 2,
    VERSION_WITH_TRUNCATE = 3
};

static const uint64_t file_rights = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_TRUNCATE;
static const uint64_t directory_rights =
    LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
    LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
    LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM |
    LANDLOCK_ACCESS_FS_REFER;

/* What is allowed without the policy being asked: harmless devices, own terminals, own knobs. */
static const char *const always_writable[] = {
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
    "/dev/tty",  "/dev/ptmx", "/dev/pts",  "/proc",
};

static int grant(const LandlockRuleset *landlock, int fd)
{
    struct stat info;
    if (fstat(fd, &info) < 0)
        return or_errno(-1);
    const struct landlock_path_beneath_attr rule = {
        landlock->rights & (S_ISDIR(info.st_mode) ? ~0ULL : file_rights), fd};
    return or_errno(
        syscall(SYS_landlock_add_rule, landlock->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0));
}

void landlock_grant_descriptor(const LandlockRuleset *landlock, int fd)
{
    if (landlock->ruleset >= 0)
        grant(landlock, fd); /* pipes and sockets take no rule, and need none */
}

/* mq_open takes no path, but Landlock judges it as a file in any mount of its file system. */
static void grant_queues(const LandlockRuleset *landlock, const MountTable *mounts)
{
    for (size_t i = 0; i < mounts->count; i++) {
        const Mount *const mount = &mounts->mounts[i];
        AUTO_CLOSE int fd =
            same_text(mount->type, "mqueue") ? open(mount->point, O_PATH | O_CLOEXEC) : -1;
        struct stat info;
        if (fd >= 0 && fstat(fd, &info) == 0 && info.st_dev == mount->device)
            grant(landlock, fd);
    }
    /* With privilege, a mount that is attached nowhere will do. */
    AUTO_CLOSE int context = or_errno(syscall(SYS_fsopen, "mqueue", FSOPEN_CLOEXEC));
    if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
        return;
    AUTO_CLOSE int root = or_errno(syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0));
    if (root >= 0)
        grant(landlock, root);
}

int landlock_build(const StringList *writable, const MountTable *mounts, bool is_tight,
                   LandlockRuleset *landlock, Error *error)
{
    const long version =
        syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < VERSION_WITH_REFER)
        return 0;
    landlock->rights = directory_rights | (is_tight && version >= VERSION_WITH_TRUNCATE
                                               ? file_rights
                                               : LANDLOCK_ACCESS_FS_WRITE_FILE);
    const struct landlock_ruleset_attr handled = {.handled_access_fs = landlock->rights};
    landlock->ruleset = or_errno(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0));
    int result = landlock->ruleset;

    AUTO_LIST StringList trees = {0};
    list_add_all(&trees, writable);
    for (size_t i = 0; i < COUNT_OF(always_writable); i++)
        list_add(&trees, always_writable[i]);
    for (size_t i = 0; result >= 0 && i < trees.count; i++) {
        AUTO_CLOSE int fd = open(trees.items[i], O_PATH | O_CLOEXEC);
        result = fd < 0 ? 0 : grant(landlock, fd);
    }
    if (result < 0)
        return FAIL(error, STAGE_SET_UP,
                    "cannot build the Landlock rules: %s; --no-landlock runs without them",
                    strerror(-result));
    grant_queues(landlock, mounts);
    return 0;
}

int landlock_enforce(const LandlockRuleset *landlock, Error *error)
{
    if (landlock->ruleset < 0)
        return 0;
    int result = or_errno(syscall(SYS_landlock_restrict_self, landlock->ruleset, 0));
    if (result == -EPERM && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        result = or_errno(syscall(SYS_landlock_restrict_self, landlock->ruleset, 0));
    if (result < 0)
        return FAIL(error, STAGE_SET_UP,
                    "cannot enforce the Landlock rules: %s; --no-landlock runs without them",
                    strerror(-result));
    return 0;
}

static bool is_covered_op(Op op)
{
    return op != OP_CHMOD && op != OP_CHOWN && op != OP_TIMES && op != OP_ATTRIBUTE &&
           op != OP_READ;
}

static bool has_our_identity(const Call *call)
{
    ProcStatus theirs;
    ProcStatus ours;
    return proc_status(call->tracee.tid, &theirs) == 0 && proc_status(getpid(), &ours) == 0 &&
           theirs.uids[ID_FILE_SYSTEM] == ours.uids[ID_FILE_SYSTEM] &&
           (ours.capabilities & ~theirs.capabilities) == 0;
}

bool landlock_refused(const LandlockRuleset *landlock, const Call *call, long result)
{
    const Effect *const effect = &call->effects[0];
    if (landlock->ruleset < 0 || result != -EACCES || effect->kind != TARGET_FILE ||
        !is_covered_op(effect->op))
        return false;
    /* The kernel's own file systems have reasons of their own to say EACCES. */
    const bool is_ordinary = !path_is_in_proc_or_sys(effect->place.path) &&
                             !place_is(&effect->place, S_IFCHR) &&
                             !place_is(&effect->place, S_IFBLK);
    return is_ordinary && has_our_identity(call) && call_predicted_error(call) == 0;
}

bool landlock_refused_queue(const LandlockRuleset *landlock, const Call *call, long result)
{
    return landlock->ruleset >= 0 && result == -EACCES && call->syscall &&
           call->syscall->family == FAMILY_QUEUE &&
           (call_int(call, call->syscall->flags) & O_ACCMODE) != O_RDONLY;
}

void landlock_free(LandlockRuleset *landlock)
{
    close_descriptor(&landlock->ruleset);
}
