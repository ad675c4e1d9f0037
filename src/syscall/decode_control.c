/* ioctl and fcntl, many of whose requests change something through a read-only descriptor. */
#include "syscall/decode.h"

#include "syscall/predicted_error.h"

#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/major.h>
#include <linux/sockios.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

/* Requests by their type and number alone, so that the 32-bit sizes match too. */
#define REQUEST(request) ((request)&0xffffU)

typedef struct {
    uint16_t first, last;
} RequestRange;

#define ONLY(request)                      \
    {                                      \
        REQUEST(request), REQUEST(request) \
    }

static const RequestRange network_changes[] = {
    {SIOCADDRT, SIOCDELRT},
    ONLY(SIOCSIFLINK),
    ONLY(SIOCSIFFLAGS),
    ONLY(SIOCSIFADDR),
    ONLY(SIOCSIFDSTADDR),
    ONLY(SIOCSIFBRDADDR),
    ONLY(SIOCSIFNETMASK),
    ONLY(SIOCSIFMETRIC),
    ONLY(SIOCSIFMEM),
    {SIOCSIFMTU, SIOCSIFHWADDR},
    ONLY(SIOCSIFENCAP),
    {SIOCSIFSLAVE, SIOCDELMULTI},
    ONLY(SIOCSIFPFLAGS),
    {SIOCDIFADDR, SIOCSIFHWBROADCAST},
    ONLY(SIOCSIFBR),
    ONLY(SIOCSIFTXQLEN),
    ONLY(SIOCSMIIREG),
    ONLY(SIOCDARP),
    ONLY(SIOCSARP),
    ONLY(SIOCSIFMAP),
    ONLY(SIOCSIFVLAN),
    {SIOCBONDENSLAVE, SIOCBONDSETHWADDR},
    ONLY(SIOCBONDCHANGEACTIVE),
    {SIOCBRADDBR, SIOCBRDELIF},
    ONLY(SIOCSHWTSTAMP),
    {SIOCDEVPRIVATE + 1, SIOCDEVPRIVATE + 3}, /* tunnels */
};

static const RequestRange file_system_changes[] = {
    {REQUEST(FIFREEZE), REQUEST(FITRIM)},
    ONLY(FS_IOC_SETFSLABEL),
    {0x587d, 0x587d}, /* shut the file system down */
};

/* These pass data in, as changes do, yet change nothing that was not opened for writing. */
static const RequestRange file_queries[] = {
    {0x660b, 0x660b}, /* FIEMAP */
    {0x6616, 0x6616}, /* the encryption policy */
    {0x6686, 0x6687}, /* fs-verity digests */
    {0x583b, 0x583b}, /* GETFSMAP */
    {0x9411, 0x9412}, /* btrfs tree search and inode lookup */
    ONLY(FICLONE),    ONLY(FICLONERANGE), ONLY(FIDEDUPERANGE),
};

/* Old requests that carry no direction in their number. */
static const RequestRange block_queries[] = {
    ONLY(BLKROGET),
    ONLY(BLKGETSIZE),
    ONLY(BLKRAGET),
    ONLY(BLKFRAGET),
    ONLY(BLKSECTGET),
    ONLY(BLKSSZGET),
    {REQUEST(BLKIOMIN), REQUEST(BLKDISCARDZEROES)},
    ONLY(BLKROTATIONAL),
    {0x0301, 0x0301}, /* disk geometry */
    {0x4c03, 0x4c03}, /* a loop device's status */
    {0x4c05, 0x4c05},
    {0x5331, 0x5331}, /* what a CD drive can do */
};

static bool is_among(uint32_t request, const RequestRange *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (REQUEST(request) >= ranges[i].first && REQUEST(request) <= ranges[i].last)
            return true;
    return false;
}
#define IS_AMONG(request, ranges) is_among(request, ranges, COUNT_OF(ranges))

static bool changes_device(uint32_t request, const Place *place)
{
    if (_IOC_DIR(request) == _IOC_READ || is_harmless_device(&place->info))
        return false;
    if (place_is(place, S_IFBLK))
        return _IOC_TYPE(request) != 'T' && !IS_AMONG(request, block_queries);
    /* What a driver makes of a request is not known, so only those of terminals pass. */
    const unsigned driver = major(place->info.st_rdev);
    return _IOC_TYPE(request) != 'T' && driver != UNIX98_PTY_SLAVE_MAJOR && driver != TTY_MAJOR;
}

static void decode_file_request(Call *call, uint32_t request, Place *place)
{
    const bool is_device = place_is(place, S_IFBLK) || place_is(place, S_IFCHR);
    const bool is_file = place_is(place, S_IFREG) || place_is(place, S_IFDIR);
    if (request == TIOCSTI || request == TIOCCONS || request == TIOCVHANGUP) {
        /* Typing into the user's terminal runs commands in the user's shell. */
        if (place_is(place, S_IFCHR) &&
            (request == TIOCCONS || !is_own_terminal(&call->tracee, &place->info)))
            call_add_system_effect(call, "terminal", NAMESPACE_NONE);
    } else if (is_file && IS_AMONG(request, file_system_changes)) {
        call_add_privileged_effect(call, "filesystem", CAP_SYS_ADMIN, NAMESPACE_NONE);
    } else if (is_device && changes_device(request, place)) {
        call_add_file_effect(call, OP_WRITE, place, NULL);
    } else if (is_file && !place->is_private && (_IOC_DIR(request) & _IOC_WRITE) &&
               !IS_AMONG(request, file_queries)) {
        call_add_file_effect(call, OP_ATTRIBUTE, place, NULL);
        call->predict = predict_attribute;
    }
}

/* The owner of a descriptor is signalled whenever it becomes ready. */
static void decode_new_owner(Call *call, pid_t owner)
{
    if (owner != 0 && owner != -1)
        call_add_signal(call, owner, SIGIO);
    call->group.is_mixed = false; /* nothing is delivered now */
}

void decode_ioctl(Call *call)
{
    const uint32_t request = (uint32_t)call_int(call, ARG(1));
    const int fd = call_int(call, ARG(0));
    AUTO_PLACE Place place = PLACE_NOWHERE;
    pid_t owner = 0;
    if (request == FIOSETOWN || request == SIOCSPGRP) {
        if (call_read(call, call_word(call, ARG(2)), &owner, sizeof owner))
            decode_new_owner(call, owner);
    } else if (request <= UINT16_MAX && IS_AMONG(request, network_changes)) {
        call_add_privileged_effect(call, "network", CAP_NET_ADMIN, NAMESPACE_NET);
    } else if (fd >= 0 && call_resolve(call, &(Lookup){.directory = fd}, &place)) {
        decode_file_request(call, request, &place);
    }
}

void decode_fcntl(Call *call)
{
    const int command = call_int(call, ARG(1));
    struct f_owner_ex owner;
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        decode_dup(call);
    else if (command == F_SETOWN)
        decode_new_owner(call, call_int(call, ARG(2)));
    else if (command == F_SETOWN_EX &&
             call_read(call, call_word(call, ARG(2)), &owner, sizeof owner))
        decode_new_owner(call, owner.type == F_OWNER_PGRP ? -owner.pid : owner.pid);
}
