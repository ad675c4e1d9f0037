#include "syscall/table.h"

#include "syscall/decode.h"

#include <limits.h>
#include <linux/bpf.h>
#include <linux/capability.h>
#include <linux/keyctl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/fanotify.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define STOP(condition, index) .stop.when = (condition), .stop.operand = ARG(index)
#define AMONG(list) .stop.values = (list), .stop.value_count = COUNT_OF(list)

#define WRITING(index) STOP(STOP_IF_WRITING, index), .flags = ARG(index)
#define ANY_BITS(index, mask) STOP(STOP_IF_ANY_BITS, index), .stop.constant = (mask)
#define NOT_NULL(index) STOP(STOP_IF_NOT_NULL, index)
#define POSITIVE(index) STOP(STOP_IF_POSITIVE, index)
#define ONE_OF(index, list) STOP(STOP_IF_ONE_OF, index), AMONG(list)
#define UNLESS_ONE_OF(index, list) STOP(STOP_UNLESS_ONE_OF, index), AMONG(list)
#define ONE_OF_INTERCEPTED(index) .stop.when = STOP_NEVER, .intercepted = ARG(index)

#define TWO_PATHS .path = ARG(0), .new_path = ARG(1)
#define TWO_AT_PATHS AT_PATH, .new_at = ARG(2), .new_path = ARG(3)
#define NEEDS(name) .capability = CAP_##name
#define CONFINED(kind) .confined_by = NAMESPACE_##kind
#define UNFAKEABLE .is_unfakeable = true
#define SIGNATURE(...)                                \
    .signature = (const ArgumentType[ARGUMENT_COUNT]) \
    {                                                 \
        __VA_ARGS__                                   \
    }
#define NUMBER ARGUMENT_NUMBER
#define STRING ARGUMENT_STRING
#define DESCRIPTOR ARGUMENT_DESCRIPTOR

static const uint32_t everyday_ioctls[] = {
    TCGETS,    TCSETS,   TCSETSW, TCSETSF, TIOCGWINSZ, TIOCGPGRP,
    TIOCSPGRP, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX,   0x802c542a, /* TCGETS2 */
};
static const uint32_t owner_commands[] = {F_SETOWN, F_SETOWN_EX};
static const uint32_t followed_options[] = {PR_GET_DUMPABLE, PR_SET_DUMPABLE, PR_SET_NO_NEW_PRIVS};
static const uint32_t notice_descriptors[] = {NOTICE_DESCRIPTOR};
static const uint32_t tracer_wait_options[] = {__WALL};
static const uint32_t raw_families[] = {AF_NETLINK, AF_PACKET, AF_XDP, AF_CAN, AF_KEY};

/* Replacing the tables of iptables, arptables and ebtables. */
static const uint32_t firewall_options[] = {64, 96, 128};

/* Consuming or clearing the log, and setting the console's level. */
static const uint32_t kernel_log_changes[] = {2, 4, 5, 6, 7, 8};

static const uint32_t bpf_attachments[] = {
    BPF_OBJ_PIN,          BPF_OBJ_GET,     BPF_PROG_ATTACH, BPF_PROG_DETACH,
    BPF_MAP_GET_FD_BY_ID, BPF_LINK_CREATE, BPF_LINK_UPDATE, BPF_LINK_DETACH,
};
static const uint32_t key_queries[] = {
    KEYCTL_GET_KEYRING_ID,     KEYCTL_JOIN_SESSION_KEYRING, KEYCTL_DESCRIBE,   KEYCTL_READ,
    KEYCTL_SET_REQKEY_KEYRING, KEYCTL_GET_SECURITY,         KEYCTL_DH_COMPUTE, KEYCTL_CAPABILITIES,
};

/* The numbers are those of x86-64, i386 and aarch64. The decoder follows them. */
const Syscall syscalls[] = {
    /* Opening */
    {"open", .numbers = {2, 5, NONE}, decode_open, WRITING(1), .path = ARG(0)},
    {"openat", .numbers = {257, 295, 56}, decode_open, WRITING(2), AT_PATH},
    {"creat", .numbers = {85, 8, NONE}, decode_creat, .path = ARG(0)},
    {"openat2", .numbers = {437, 437, 437}, decode_openat2, AT_PATH, .layout = LAYOUT_OPEN_HOW},
    {"open_by_handle_at", .numbers = {304, 342, 265}, decode_open_by_handle, WRITING(2)},

    /* Contents and attributes */
    {"truncate", .numbers = {76, 92, 45}, decode_attribute, .op = OP_TRUNCATE, .path = ARG(0),
     .subject = ARG(1)},
    {"truncate64", .numbers = {NONE, 193, NONE}, decode_attribute, .op = OP_TRUNCATE,
     .path = ARG(0)},
    {"ftruncate", .numbers = {77, 93, 46}, decode_attribute, .op = OP_TRUNCATE, .at = ARG(0),
     .subject = ARG(1), .read_only_error = EINVAL},
    {"ftruncate64", .numbers = {NONE, 194, NONE}, decode_attribute, .op = OP_TRUNCATE, .at = ARG(0),
     .read_only_error = EINVAL},
    {"fallocate", .numbers = {285, 324, 47}, decode_attribute, .op = OP_TRUNCATE, .at = ARG(0),
     .read_only_error = EBADF},
    {"chmod", .numbers = {90, 15, NONE}, decode_attribute, .op = OP_CHMOD, .path = ARG(0),
     .successor = "fchmodat"},
    {"fchmod", .numbers = {91, 94, 52}, decode_attribute, .op = OP_CHMOD, .at = ARG(0),
     .by_path = "chmod"},
    {"fchmodat", .numbers = {268, 306, 53}, decode_attribute, .op = OP_CHMOD, AT_PATH},
    {"fchmodat2", .numbers = {452, 452, 452}, decode_attribute, .op = OP_CHMOD, AT_PATH,
     .flags = ARG(3)},
    {"chown", .numbers = {92, 182, NONE}, decode_attribute, .op = OP_CHOWN, .path = ARG(0),
     .successor = "fchownat"},
    {"chown32", .numbers = {NONE, 212, NONE}, decode_attribute, .op = OP_CHOWN, .path = ARG(0)},
    {"lchown", .numbers = {94, 16, NONE}, decode_attribute, .op = OP_CHOWN, LINK_PATH},
    {"lchown32", .numbers = {NONE, 198, NONE}, decode_attribute, .op = OP_CHOWN, LINK_PATH},
    {"fchown", .numbers = {93, 95, 55}, decode_attribute, .op = OP_CHOWN, .at = ARG(0),
     .by_path = "chown"},
    {"fchown32", .numbers = {NONE, 207, NONE}, decode_attribute, .op = OP_CHOWN, .at = ARG(0),
     .by_path = "chown32"},
    {"fchownat", .numbers = {260, 298, 54}, decode_attribute, .op = OP_CHOWN, AT_PATH,
     .flags = ARG(4)},
    {"utime", .numbers = {132, 30, NONE}, decode_attribute, .op = OP_TIMES, .path = ARG(0),
     .subject = ARG(1)},
    {"utimes", .numbers = {235, 271, NONE}, decode_attribute, .op = OP_TIMES, .path = ARG(0),
     .subject = ARG(1)},
    {"futimesat", .numbers = {261, 299, NONE}, decode_attribute, .op = OP_TIMES, AT_PATH,
     .subject = ARG(2)},
    {"utimensat", .numbers = {280, 320, 88}, decode_attribute, .op = OP_TIMES, AT_PATH,
     .subject = ARG(2), .flags = ARG(3), .layout = LAYOUT_TIMESPEC},
    {"utimensat_time64", .numbers = {NONE, 412, NONE}, decode_attribute, .op = OP_TIMES, AT_PATH,
     .subject = ARG(2), .flags = ARG(3), .layout = LAYOUT_TIMESPEC64},
    {"setxattr", .numbers = {188, 226, 5}, decode_attribute, .op = OP_ATTRIBUTE, .path = ARG(0),
     .subject = ARG(1)},
    {"removexattr", .numbers = {197, 235, 14}, decode_attribute, .op = OP_ATTRIBUTE, .path = ARG(0),
     .subject = ARG(1)},
    {"lsetxattr", .numbers = {189, 227, 6}, decode_attribute, .op = OP_ATTRIBUTE, LINK_PATH,
     .subject = ARG(1)},
    {"lremovexattr", .numbers = {198, 236, 15}, decode_attribute, .op = OP_ATTRIBUTE, LINK_PATH,
     .subject = ARG(1)},
    {"fsetxattr", .numbers = {190, 228, 7}, decode_attribute, .op = OP_ATTRIBUTE, .at = ARG(0),
     .by_path = "setxattr", .subject = ARG(1)},
    {"fremovexattr", .numbers = {199, 237, 16}, decode_attribute, .op = OP_ATTRIBUTE, .at = ARG(0),
     .by_path = "removexattr", .subject = ARG(1)},
    {"setxattrat", .numbers = {463, 463, 463}, decode_attribute, .op = OP_ATTRIBUTE, AT_PATH,
     .flags = ARG(2), .subject = ARG(3)},
    {"removexattrat", .numbers = {466, 466, 466}, decode_attribute, .op = OP_ATTRIBUTE, AT_PATH,
     .flags = ARG(2), .subject = ARG(3)},
    {"file_setattr", .numbers = {469, 469, 469}, decode_attribute, .op = OP_ATTRIBUTE, AT_PATH,
     .flags = ARG(4)},
    {"ioctl", .numbers = {16, 54, 29}, decode_ioctl, UNLESS_ONE_OF(1, everyday_ioctls),
     .at = ARG(0)},
    {"fcntl", .numbers = {72, 55, 25}, decode_fcntl, ONE_OF(1, owner_commands),
     .intercepted = ARG(0)},
    {"fcntl64", .numbers = {NONE, 221, NONE}, decode_fcntl, ONE_OF(1, owner_commands),
     .intercepted = ARG(0)},

    /* Names */
    {"unlink", .numbers = {87, 10, NONE}, decode_remove, .op = OP_DELETE, .path = ARG(0)},
    {"unlinkat", .numbers = {263, 301, 35}, decode_remove, .op = OP_DELETE, AT_PATH,
     .flags = ARG(2)},
    {"rmdir", .numbers = {84, 40, NONE}, decode_remove, .op = OP_RMDIR, .path = ARG(0)},
    {"mkdir", .numbers = {83, 39, NONE}, decode_make, .op = OP_MKDIR, .path = ARG(0),
     .subject = ARG(1)},
    {"mkdirat", .numbers = {258, 296, 34}, decode_make, .op = OP_MKDIR, AT_PATH, .subject = ARG(2)},
    {"mknod", .numbers = {133, 14, NONE}, decode_make, .op = OP_MKNOD, .path = ARG(0)},
    {"mknodat", .numbers = {259, 297, 33}, decode_make, .op = OP_MKNOD, AT_PATH},
    {"symlink", .numbers = {88, 83, NONE}, decode_make, .op = OP_SYMLINK, .path = ARG(1)},
    {"symlinkat", .numbers = {266, 304, 36}, decode_make, .op = OP_SYMLINK, .at = ARG(1),
     .path = ARG(2)},
    {"rename", .numbers = {82, 38, NONE}, decode_rename, TWO_PATHS},
    {"renameat", .numbers = {264, 302, 38}, decode_rename, TWO_AT_PATHS},
    {"renameat2", .numbers = {316, 353, 276}, decode_rename, TWO_AT_PATHS, .flags = ARG(4)},
    {"link", .numbers = {86, 9, NONE}, decode_link, TWO_PATHS},
    {"linkat", .numbers = {265, 303, 37}, decode_link, TWO_AT_PATHS, .flags = ARG(4)},

    /* Programs, and staying traced */
    {"execve", .numbers = {59, 11, 221}, decode_exec, .path = ARG(0), .subject = ARG(1)},
    {"execveat", .numbers = {322, 358, 281}, decode_exec, AT_PATH, .subject = ARG(2)},
    {"clone", .numbers = {56, 120, 220}, decode_clone, ANY_BITS(0, CLONE_UNTRACED | CLONE_NEWNS),
     .flags = ARG(0)},
    {"clone3", .numbers = {435, 435, 435}, decode_clone3},
    {"prctl", .numbers = {157, 172, 167}, decode_prctl, ONE_OF(0, followed_options)},
    {"seccomp", .numbers = {317, 354, 277}, decode_seccomp,
     ANY_BITS(1, SECCOMP_FILTER_FLAG_NEW_LISTENER)},
    {"readv", .numbers = {19, 145, 65}, decode_notice, ONE_OF(0, notice_descriptors)},
    {"wait4", .numbers = {61, 114, 260}, decode_wait, ONE_OF(2, tracer_wait_options)},
    {"epoll_wait", .numbers = {232, 256, NONE}, decode_timed_wait, POSITIVE(3)},
    {"epoll_pwait", .numbers = {281, 319, 22}, decode_timed_wait, POSITIVE(3),
     INTERRUPTIBLE_IF(ABOVE, 3, 0)},
    {"epoll_pwait2", .numbers = {441, 441, 441}, decode_timed_wait, NOT_NULL(3),
     .layout = LAYOUT_TIMESPEC64, INTERRUPTIBLE},
    {"rt_sigtimedwait", .numbers = {128, 177, 137}, decode_timed_wait, NOT_NULL(2),
     .layout = LAYOUT_TIMESPEC, INTERRUPTIBLE},
    {"rt_sigtimedwait_time64", .numbers = {NONE, 421, NONE}, decode_timed_wait, NOT_NULL(2),
     .layout = LAYOUT_TIMESPEC64},

    /* io_uring does file work with no call to stop. Its users fall back when it is missing. */
    {"io_uring_setup", .numbers = {425, 425, 425}, decode_unavailable},
    {"io_uring_enter", .numbers = {426, 426, 426}, decode_unavailable},
    {"io_uring_register", .numbers = {427, 427, 427}, decode_unavailable},

    /* Other processes */
    {"kill", .numbers = {62, 37, 129}, decode_kill, POSITIVE(1), .subject = ARG(0)},
    {"tkill", .numbers = {200, 238, 130}, decode_thread_kill, POSITIVE(1), .subject = ARG(0)},
    {"rt_sigqueueinfo", .numbers = {129, 178, 138}, decode_thread_kill, POSITIVE(1),
     .subject = ARG(0)},
    {"tgkill", .numbers = {234, 270, 131}, decode_thread_kill, POSITIVE(2), .subject = ARG(0)},
    {"rt_tgsigqueueinfo", .numbers = {297, 335, 240}, decode_thread_kill, POSITIVE(2),
     .subject = ARG(0)},
    {"pidfd_send_signal", .numbers = {424, 424, 424}, decode_pidfd_signal, POSITIVE(1),
     .subject = ARG(0)},
    {"pidfd_getfd", .numbers = {438, 438, 438}, decode_pidfd_change, .subject = ARG(0), UNFAKEABLE},
    {"process_madvise", .numbers = {440, 440, 440}, decode_pidfd_change, .subject = ARG(0)},
    {"process_mrelease", .numbers = {448, 448, 448}, decode_pidfd_change, .subject = ARG(0)},
    {"prlimit64", .numbers = {302, 340, 261}, decode_process_change, NOT_NULL(2),
     .subject = ARG(0)},
    {"sched_setaffinity", .numbers = {203, 241, 122}, decode_process_change, POSITIVE(0),
     .subject = ARG(0)},
    {"sched_setattr", .numbers = {314, 351, 274}, decode_process_change, POSITIVE(0),
     .subject = ARG(0)},
    {"sched_setparam", .numbers = {142, 154, 118}, decode_process_change, POSITIVE(0),
     .subject = ARG(0)},
    {"sched_setscheduler", .numbers = {144, 156, 119}, decode_process_change, POSITIVE(0),
     .subject = ARG(0)},
    {"migrate_pages", .numbers = {256, 294, 238}, decode_process_change, POSITIVE(0),
     .subject = ARG(0)},
    {"move_pages", .numbers = {279, 317, 239}, decode_process_change, POSITIVE(0),
     .subject = ARG(0)},
    {"process_vm_writev", .numbers = {311, 348, 271}, decode_process_change, POSITIVE(0),
     .subject = ARG(0), UNFAKEABLE},
    {"setpriority", .numbers = {141, 97, 140}, decode_priority, .subject = ARG(1)},
    {"ioprio_set", .numbers = {251, 289, 30}, decode_io_priority, .subject = ARG(1)},
    {"ptrace", .numbers = {101, 26, 117}, decode_ptrace, .subject = ARG(1), UNFAKEABLE},

    /* Sockets */
    {"socket", .numbers = {41, 359, 198}, decode_socket, ONE_OF(0, raw_families), UNFAKEABLE},
    {"bind", .numbers = {49, 361, 200}, decode_bind, .op = OP_BIND, .address = ARG(1)},
    {"listen", .numbers = {50, 363, 201}, decode_listen},
    {"connect", .numbers = {42, 362, 203}, decode_connect, .address = ARG(1)},
    {"sendto", .numbers = {44, 369, 206}, decode_sendto, NOT_NULL(4), .intercepted = ARG(0),
     .flags = ARG(3), .address = ARG(4), .piece = "sendto", INTERRUPTIBLE_IF(ABOVE, 2, PIPE_BUF),
     UNFAKEABLE},
    {"sendmsg", .numbers = {46, 370, 211}, decode_sendmsg, .flags = ARG(2), .address = ARG(1),
     .layout = LAYOUT_MSGHDR, .piece = "sendto", UNFAKEABLE},
    {"sendmmsg", .numbers = {307, 345, 269}, decode_sendmmsg, UNFAKEABLE},
    {"setsockopt", .numbers = {54, 366, 208}, decode_setsockopt, ONE_OF(2, firewall_options),
     NEEDS(NET_ADMIN), CONFINED(NET)},
    {"socketcall", .numbers = {NONE, 102, NONE}, decode_socketcall},
    {"write", .numbers = {1, 4, 64}, decode_write, ONE_OF_INTERCEPTED(0), .piece = "write",
     INTERRUPTIBLE_IF(ABOVE, 2, PIPE_BUF), UNFAKEABLE},
    {"writev", .numbers = {20, 146, 66}, decode_writev, ONE_OF_INTERCEPTED(0),
     .layout = LAYOUT_IOVEC, .piece = "write", INTERRUPTIBLE, UNFAKEABLE},
    {"pwritev2", .numbers = {328, 379, 287}, decode_writev, ONE_OF_INTERCEPTED(0), UNFAKEABLE},
    {"sendfile", .numbers = {40, 187, 71}, decode_splice, ONE_OF_INTERCEPTED(0)},
    {"sendfile64", .numbers = {NONE, 239, NONE}, decode_splice, ONE_OF_INTERCEPTED(0)},
    {"splice", .numbers = {275, 313, 76}, decode_splice, ONE_OF_INTERCEPTED(2)},
    {"io_submit", .numbers = {209, 248, 2}, decode_io_submit},
    {"dup", .numbers = {32, 41, 23}, decode_dup, ONE_OF_INTERCEPTED(0)},
    {"dup2", .numbers = {33, 63, NONE}, decode_dup, ONE_OF_INTERCEPTED(0)},
    {"dup3", .numbers = {292, 330, 24}, decode_dup, ONE_OF_INTERCEPTED(0)},

    /* Mounts and namespaces */
    {"mount", .numbers = {165, 21, 40}, decode_mount,
     SIGNATURE(STRING, STRING, STRING, NUMBER, STRING)},
    {"umount", .numbers = {NONE, 22, NONE}, decode_unmount, .path = ARG(0), .successor = "umount2",
     SIGNATURE(STRING)},
    {"umount2", .numbers = {166, 52, 39}, decode_unmount, .path = ARG(0),
     SIGNATURE(STRING, NUMBER)},
    {"pivot_root", .numbers = {155, 217, 41}, decode_mount_move, .path = ARG(0),
     SIGNATURE(STRING, STRING)},
    {"move_mount", .numbers = {429, 429, 429}, decode_mount_move, .at = ARG(2), .path = ARG(3),
     SIGNATURE(DESCRIPTOR, STRING, DESCRIPTOR, STRING, NUMBER)},
    {"mount_setattr", .numbers = {442, 442, 442}, decode_mount_setattr, AT_PATH},
    {"fsconfig", .numbers = {431, 431, 431}, decode_fsconfig},
    {"chroot", .numbers = {161, 61, 51}, decode_chroot, .inspects = INSPECTS_ROOT, .path = ARG(0),
     .enters = true, .changes_root = true},
    {"unshare", .numbers = {272, 310, 97}, decode_unshare, .changes_root = true},
    {"setns", .numbers = {308, 346, 268}, decode_setns, .changes_root = true},

    /* The whole system */
    {"sethostname", .numbers = {170, 74, 161}, decode_system, NEEDS(SYS_ADMIN), CONFINED(UTS)},
    {"setdomainname", .numbers = {171, 121, 162}, decode_system, NEEDS(SYS_ADMIN), CONFINED(UTS)},
    {"settimeofday", .numbers = {164, 79, 170}, decode_system, NEEDS(SYS_TIME)},
    {"stime", .numbers = {NONE, 25, NONE}, decode_system, NEEDS(SYS_TIME)},
    {"clock_settime", .numbers = {227, 264, 112}, decode_system, NEEDS(SYS_TIME)},
    {"clock_settime64", .numbers = {NONE, 404, NONE}, decode_system, NEEDS(SYS_TIME)},
    {"adjtimex", .numbers = {159, 124, 171}, decode_adjtimex, .subject = ARG(0), NEEDS(SYS_TIME)},
    {"clock_adjtime", .numbers = {305, 343, 266}, decode_adjtimex, .subject = ARG(1),
     NEEDS(SYS_TIME)},
    {"clock_adjtime64", .numbers = {NONE, 405, NONE}, decode_adjtimex, .subject = ARG(1),
     NEEDS(SYS_TIME)},
    {"init_module", .numbers = {175, 128, 105}, decode_system, NEEDS(SYS_MODULE)},
    {"finit_module", .numbers = {313, 350, 273}, decode_system, NEEDS(SYS_MODULE)},
    {"delete_module", .numbers = {176, 129, 106}, decode_system, NEEDS(SYS_MODULE)},
    {"reboot", .numbers = {169, 88, 142}, decode_system, NEEDS(SYS_BOOT), CONFINED(PID)},
    {"kexec_load", .numbers = {246, 283, 104}, decode_system, NEEDS(SYS_BOOT)},
    {"kexec_file_load", .numbers = {320, NONE, 294}, decode_system, NEEDS(SYS_BOOT)},
    {"swapon", .numbers = {167, 87, 224}, decode_system, NEEDS(SYS_ADMIN)},
    {"swapoff", .numbers = {168, 115, 225}, decode_system, NEEDS(SYS_ADMIN)},
    {"acct", .numbers = {163, 51, 89}, decode_system, NEEDS(SYS_PACCT)},
    {"iopl", .numbers = {172, 110, NONE}, decode_system, NEEDS(SYS_RAWIO)},
    {"ioperm", .numbers = {173, 101, NONE}, decode_system, NEEDS(SYS_RAWIO)},
    {"vhangup", .numbers = {153, 111, 58}, decode_system, NEEDS(SYS_TTY_CONFIG)},
    {"syslog", .numbers = {103, 103, 116}, decode_system, ONE_OF(0, kernel_log_changes),
     NEEDS(SYSLOG)},
    {"bpf", .numbers = {321, 357, 280}, decode_system, ONE_OF(0, bpf_attachments), UNFAKEABLE},
    {"fanotify_init", .numbers = {300, 338, 262}, decode_system,
     ANY_BITS(0, FAN_CLASS_CONTENT | FAN_CLASS_PRE_CONTENT), NEEDS(SYS_ADMIN), UNFAKEABLE},
    {"quotactl", .numbers = {179, 131, 60}, decode_quotactl, .subject = ARG(0), NEEDS(SYS_ADMIN)},
    {"quotactl_fd", .numbers = {443, 443, 443}, decode_quotactl, .subject = ARG(1),
     NEEDS(SYS_ADMIN)},
    {"add_key", .numbers = {248, 286, 217}, decode_add_key, .subject = ARG(4), UNFAKEABLE},
    {"request_key", .numbers = {249, 287, 218}, decode_request_key, .subject = ARG(3), UNFAKEABLE},
    {"keyctl", .numbers = {250, 288, 219}, decode_keyctl, UNLESS_ONE_OF(0, key_queries)},

    /* Inter-process objects */
    {"shmget", .numbers = {29, 395, 194}, decode_ipc_get, .subject = ARG(0), .flags = ARG(2),
     .family = FAMILY_SHM, UNFAKEABLE},
    {"semget", .numbers = {64, 393, 190}, decode_ipc_get, .subject = ARG(0), .flags = ARG(2),
     .family = FAMILY_SEM, UNFAKEABLE},
    {"msgget", .numbers = {68, 399, 186}, decode_ipc_get, .subject = ARG(0), .flags = ARG(1),
     .family = FAMILY_MSG, UNFAKEABLE},
    {"shmat", .numbers = {30, 397, 196}, decode_shmat, .subject = ARG(0), .family = FAMILY_SHM,
     UNFAKEABLE},
    {"semop", .numbers = {65, NONE, 193}, decode_ipc_use, .subject = ARG(0), .family = FAMILY_SEM},
    {"semtimedop", .numbers = {220, NONE, 192}, decode_ipc_use, .subject = ARG(0),
     .family = FAMILY_SEM},
    {"semtimedop_time64", .numbers = {NONE, 420, NONE}, decode_ipc_use, .subject = ARG(0),
     .family = FAMILY_SEM},
    {"msgsnd", .numbers = {69, 400, 189}, decode_ipc_use, .subject = ARG(0), .family = FAMILY_MSG},
    {"msgrcv", .numbers = {70, 401, 188}, decode_ipc_use, .subject = ARG(0), .family = FAMILY_MSG,
     UNFAKEABLE},
    {"shmctl", .numbers = {31, 396, 195}, decode_ipc_control, .subject = ARG(0), .flags = ARG(1),
     .family = FAMILY_SHM},
    {"msgctl", .numbers = {71, 402, 187}, decode_ipc_control, .subject = ARG(0), .flags = ARG(1),
     .family = FAMILY_MSG},
    {"semctl", .numbers = {66, 394, 191}, decode_ipc_control, .subject = ARG(0), .flags = ARG(2),
     .family = FAMILY_SEM},
    {"ipc", .numbers = {NONE, 117, NONE}, decode_ipc_multiplexer},
    {"mq_open", .numbers = {240, 277, 180}, decode_queue, .subject = ARG(0), .flags = ARG(1),
     .family = FAMILY_QUEUE, UNFAKEABLE},
    {"mq_unlink", .numbers = {241, 278, 181}, decode_queue, .subject = ARG(0)},
};

const size_t syscall_count = COUNT_OF(syscalls);

const Syscall *syscall_at(size_t index)
{
    if (index < syscall_count)
        return &syscalls[index];
    index -= syscall_count;
    return index < harmless_syscall_count ? &harmless_syscalls[index] : NULL;
}

const Syscall *syscall_by_number(Abi abi, long number)
{
    static const Syscall *index[ABI_COUNT][LAST_KNOWN_NUMBER + 1];
    static bool is_indexed;
    const Syscall *row = NULL;
    for (size_t i = 0; !is_indexed && (row = syscall_at(i)); i++)
        for (size_t each = 0; each < ABI_COUNT; each++)
            if (row->numbers[each] != NO_NUMBER)
                index[each][row->numbers[each]] = row;
    is_indexed = true;
    return number >= 0 && number <= LAST_KNOWN_NUMBER ? index[abi][number] : NULL;
}

const Syscall *syscall_by_name(const char *name)
{
    const Syscall *row = NULL;
    for (size_t i = 0; (row = syscall_at(i)); i++)
        if (same_text(row->name, name))
            break;
    return row;
}

int syscall_number(Abi abi, const char *name)
{
    const Syscall *const row = syscall_by_name(name);
    return row ? row->numbers[abi] : NO_NUMBER;
}

Call *call_decode(RunResources *resources, const Tracee *tracee, const RawCall *raw)
{
    const Syscall *const row = syscall_by_number(raw->abi, raw->number);
    Call *const call = call_new(resources, tracee, row);
    call->raw = *raw;
    if (row && row->decode)
        row->decode(call);
    else if (row && row->inspects && (resources->redirection || resources->decodes_reads))
        decode_inspection(call);
    else
        decode_unknown(call);
    if (call->changes_mounts || (row && row->changes_root))
        resources->common_view = NULL;
    if (call->multiplexed) {
        call->syscall = syscall_by_name(call->multiplexed);
        call->syscall->decode(call);
        if (call->kind == CALL_TIMED_WAIT) /* its timeout is not where the row says */
            call->kind = CALL_PLAIN;
    }
    return call;
}
