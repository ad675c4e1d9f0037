#include "syscall/table.h"

#include "syscall/decode.h"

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
#define ANY_BITS(index, mask) STOP(STOP_IF_ANY_BITS, index), .stop.bits = (mask)
#define NOT_NULL(index) STOP(STOP_IF_NOT_NULL, index)
#define POSITIVE(index) STOP(STOP_IF_POSITIVE, index)
#define ONE_OF(index, list) STOP(STOP_IF_ONE_OF, index), AMONG(list)
#define UNLESS_ONE_OF(index, list) STOP(STOP_UNLESS_ONE_OF, index), AMONG(list)
#define WATCHED(index) .stop.when = STOP_NEVER, .watched = ARG(index)

#define AT_PATH .at = ARG(0), .path = ARG(1)
#define LINK_PATH .path = ARG(0), .last = LAST_KEPT
#define TWO_PATHS .path = ARG(0), .new_path = ARG(1)
#define TWO_AT_PATHS AT_PATH, .new_at = ARG(2), .new_path = ARG(3)
#define NEEDS(name) .capability = CAP_##name
#define CONFINED(kind) .confined_by = NAMESPACE_##kind

static const uint32_t everyday_ioctls[] = {
    TCGETS,    TCSETS,   TCSETSW, TCSETSF, TIOCGWINSZ, TIOCGPGRP,
    TIOCSPGRP, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX,   0x802c542a, /* TCGETS2 */
};
static const uint32_t owner_commands[] = {F_SETOWN, F_SETOWN_EX};
static const uint32_t followed_options[] = {PR_GET_DUMPABLE, PR_SET_DUMPABLE, PR_SET_NO_NEW_PRIVS};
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

#define NONE NO_NUMBER

/* The numbers are those of x86-64, i386 and aarch64. */
const Syscall syscalls[] = {
    /* Opening */
    {"open", {2, 5, NONE}, .decode = decode_open, WRITING(1), .path = ARG(0)},
    {"openat", {257, 295, 56}, .decode = decode_open, WRITING(2), AT_PATH},
    {"creat", {85, 8, NONE}, .decode = decode_creat, .path = ARG(0)},
    {"openat2", {437, 437, 437}, .decode = decode_openat2, AT_PATH},
    {"open_by_handle_at", {304, 342, 265}, .decode = decode_open_by_handle, WRITING(2)},

    /* Contents and attributes */
    {"truncate", {76, 92, 45}, .decode = decode_attribute, .op = OP_TRUNCATE, .path = ARG(0)},
    {"truncate64",
     {NONE, 193, NONE},
     .decode = decode_attribute,
     .op = OP_TRUNCATE,
     .path = ARG(0)},
    {"ftruncate", {77, 93, 46}, .decode = decode_attribute, .op = OP_TRUNCATE, .at = ARG(0)},
    {"ftruncate64", {NONE, 194, NONE}, .decode = decode_attribute, .op = OP_TRUNCATE, .at = ARG(0)},
    {"fallocate", {285, 324, 47}, .decode = decode_attribute, .op = OP_TRUNCATE, .at = ARG(0)},
    {"chmod", {90, 15, NONE}, .decode = decode_attribute, .op = OP_CHMOD, .path = ARG(0)},
    {"fchmod", {91, 94, 52}, .decode = decode_attribute, .op = OP_CHMOD, .at = ARG(0)},
    {"fchmodat", {268, 306, 53}, .decode = decode_attribute, .op = OP_CHMOD, AT_PATH},
    {"fchmodat2",
     {452, 452, 452},
     .decode = decode_attribute,
     .op = OP_CHMOD,
     AT_PATH,
     .flags = ARG(3)},
    {"chown", {92, 182, NONE}, .decode = decode_attribute, .op = OP_CHOWN, .path = ARG(0)},
    {"chown32", {NONE, 212, NONE}, .decode = decode_attribute, .op = OP_CHOWN, .path = ARG(0)},
    {"lchown", {94, 16, NONE}, .decode = decode_attribute, .op = OP_CHOWN, LINK_PATH},
    {"lchown32", {NONE, 198, NONE}, .decode = decode_attribute, .op = OP_CHOWN, LINK_PATH},
    {"fchown", {93, 95, 55}, .decode = decode_attribute, .op = OP_CHOWN, .at = ARG(0)},
    {"fchown32", {NONE, 207, NONE}, .decode = decode_attribute, .op = OP_CHOWN, .at = ARG(0)},
    {"fchownat",
     {260, 298, 54},
     .decode = decode_attribute,
     .op = OP_CHOWN,
     AT_PATH,
     .flags = ARG(4)},
    {"utime",
     {132, 30, NONE},
     .decode = decode_attribute,
     .op = OP_TIMES,
     .path = ARG(0),
     .subject = ARG(1)},
    {"utimes",
     {235, 271, NONE},
     .decode = decode_attribute,
     .op = OP_TIMES,
     .path = ARG(0),
     .subject = ARG(1)},
    {"futimesat",
     {261, 299, NONE},
     .decode = decode_attribute,
     .op = OP_TIMES,
     AT_PATH,
     .subject = ARG(2)},
    {"utimensat",
     {280, 320, 88},
     .decode = decode_attribute,
     .op = OP_TIMES,
     AT_PATH,
     .subject = ARG(2),
     .flags = ARG(3)},
    {"utimensat_time64",
     {NONE, 412, NONE},
     .decode = decode_attribute,
     .op = OP_TIMES,
     AT_PATH,
     .subject = ARG(2),
     .flags = ARG(3)},
    {"setxattr", {188, 226, 5}, .decode = decode_attribute, .op = OP_ATTRIBUTE, .path = ARG(0)},
    {"removexattr", {197, 235, 14}, .decode = decode_attribute, .op = OP_ATTRIBUTE, .path = ARG(0)},
    {"lsetxattr", {189, 227, 6}, .decode = decode_attribute, .op = OP_ATTRIBUTE, LINK_PATH},
    {"lremovexattr", {198, 236, 15}, .decode = decode_attribute, .op = OP_ATTRIBUTE, LINK_PATH},
    {"fsetxattr", {190, 228, 7}, .decode = decode_attribute, .op = OP_ATTRIBUTE, .at = ARG(0)},
    {"fremovexattr", {199, 237, 16}, .decode = decode_attribute, .op = OP_ATTRIBUTE, .at = ARG(0)},
    {"setxattrat",
     {463, 463, 463},
     .decode = decode_attribute,
     .op = OP_ATTRIBUTE,
     AT_PATH,
     .flags = ARG(2)},
    {"removexattrat",
     {466, 466, 466},
     .decode = decode_attribute,
     .op = OP_ATTRIBUTE,
     AT_PATH,
     .flags = ARG(2)},
    {"file_setattr",
     {469, 469, 469},
     .decode = decode_attribute,
     .op = OP_ATTRIBUTE,
     AT_PATH,
     .flags = ARG(4)},
    {"ioctl",
     {16, 54, 29},
     .decode = decode_ioctl,
     UNLESS_ONE_OF(1, everyday_ioctls),
     .at = ARG(0)},
    {"fcntl", {72, 55, 25}, .decode = decode_fcntl, ONE_OF(1, owner_commands), .watched = ARG(0)},
    {"fcntl64",
     {NONE, 221, NONE},
     .decode = decode_fcntl,
     ONE_OF(1, owner_commands),
     .watched = ARG(0)},

    /* Names */
    {"unlink", {87, 10, NONE}, .decode = decode_remove, .op = OP_DELETE, .path = ARG(0)},
    {"unlinkat",
     {263, 301, 35},
     .decode = decode_remove,
     .op = OP_DELETE,
     AT_PATH,
     .flags = ARG(2)},
    {"rmdir", {84, 40, NONE}, .decode = decode_remove, .op = OP_RMDIR, .path = ARG(0)},
    {"mkdir",
     {83, 39, NONE},
     .decode = decode_make,
     .op = OP_MKDIR,
     .path = ARG(0),
     .subject = ARG(1)},
    {"mkdirat", {258, 296, 34}, .decode = decode_make, .op = OP_MKDIR, AT_PATH, .subject = ARG(2)},
    {"mknod", {133, 14, NONE}, .decode = decode_make, .op = OP_MKNOD, .path = ARG(0)},
    {"mknodat", {259, 297, 33}, .decode = decode_make, .op = OP_MKNOD, AT_PATH},
    {"symlink", {88, 83, NONE}, .decode = decode_make, .op = OP_SYMLINK, .path = ARG(1)},
    {"symlinkat",
     {266, 304, 36},
     .decode = decode_make,
     .op = OP_SYMLINK,
     .at = ARG(1),
     .path = ARG(2)},
    {"rename", {82, 38, NONE}, .decode = decode_rename, TWO_PATHS},
    {"renameat", {264, 302, 38}, .decode = decode_rename, TWO_AT_PATHS},
    {"renameat2", {316, 353, 276}, .decode = decode_rename, TWO_AT_PATHS, .flags = ARG(4)},
    {"link", {86, 9, NONE}, .decode = decode_link, TWO_PATHS},
    {"linkat", {265, 303, 37}, .decode = decode_link, TWO_AT_PATHS, .flags = ARG(4)},

    /* Programs, and staying traced */
    {"execve", {59, 11, 221}, .decode = decode_exec, .path = ARG(0), .subject = ARG(1)},
    {"execveat", {322, 358, 281}, .decode = decode_exec, AT_PATH, .subject = ARG(2)},
    {"clone", {56, 120, 220}, .decode = decode_clone, ANY_BITS(0, CLONE_UNTRACED), .flags = ARG(0)},
    {"clone3", {435, 435, 435}, .decode = decode_clone3},
    {"prctl", {157, 172, 167}, .decode = decode_prctl, ONE_OF(0, followed_options)},
    {"seccomp",
     {317, 354, 277},
     .decode = decode_seccomp,
     ANY_BITS(1, SECCOMP_FILTER_FLAG_NEW_LISTENER)},
    {"wait4", {61, 114, 260}, .decode = decode_wait, ONE_OF(2, tracer_wait_options)},
    {"epoll_wait", {232, 256, NONE}, .decode = decode_timed_wait, POSITIVE(3)},
    {"epoll_pwait", {281, 319, 22}, .decode = decode_timed_wait, POSITIVE(3)},
    {"epoll_pwait2", {441, 441, 441}, .decode = decode_timed_wait, NOT_NULL(3)},
    {"rt_sigtimedwait", {128, 177, 137}, .decode = decode_timed_wait, NOT_NULL(2)},
    {"rt_sigtimedwait_time64", {NONE, 421, NONE}, .decode = decode_timed_wait, NOT_NULL(2)},

    /* io_uring does file work with no call to stop. Its users fall back when it is missing. */
    {"io_uring_setup", {425, 425, 425}, .decode = decode_unavailable},
    {"io_uring_enter", {426, 426, 426}, .decode = decode_unavailable},
    {"io_uring_register", {427, 427, 427}, .decode = decode_unavailable},

    /* Other processes */
    {"kill", {62, 37, 129}, .decode = decode_kill, POSITIVE(1), .subject = ARG(0)},
    {"tkill", {200, 238, 130}, .decode = decode_thread_kill, POSITIVE(1), .subject = ARG(0)},
    {"rt_sigqueueinfo",
     {129, 178, 138},
     .decode = decode_thread_kill,
     POSITIVE(1),
     .subject = ARG(0)},
    {"tgkill", {234, 270, 131}, .decode = decode_thread_kill, POSITIVE(2), .subject = ARG(0)},
    {"rt_tgsigqueueinfo",
     {297, 335, 240},
     .decode = decode_thread_kill,
     POSITIVE(2),
     .subject = ARG(0)},
    {"pidfd_send_signal",
     {424, 424, 424},
     .decode = decode_pidfd_signal,
     POSITIVE(1),
     .subject = ARG(0)},
    {"pidfd_getfd", {438, 438, 438}, .decode = decode_pidfd_change, .subject = ARG(0)},
    {"process_madvise", {440, 440, 440}, .decode = decode_pidfd_change, .subject = ARG(0)},
    {"process_mrelease", {448, 448, 448}, .decode = decode_pidfd_change, .subject = ARG(0)},
    {"prlimit64", {302, 340, 261}, .decode = decode_process_change, NOT_NULL(2), .subject = ARG(0)},
    {"sched_setaffinity",
     {203, 241, 122},
     .decode = decode_process_change,
     POSITIVE(0),
     .subject = ARG(0)},
    {"sched_setattr",
     {314, 351, 274},
     .decode = decode_process_change,
     POSITIVE(0),
     .subject = ARG(0)},
    {"sched_setparam",
     {142, 154, 118},
     .decode = decode_process_change,
     POSITIVE(0),
     .subject = ARG(0)},
    {"sched_setscheduler",
     {144, 156, 119},
     .decode = decode_process_change,
     POSITIVE(0),
     .subject = ARG(0)},
    {"migrate_pages",
     {256, 294, 238},
     .decode = decode_process_change,
     POSITIVE(0),
     .subject = ARG(0)},
    {"move_pages",
     {279, 317, 239},
     .decode = decode_process_change,
     POSITIVE(0),
     .subject = ARG(0)},
    {"process_vm_writev",
     {311, 348, 271},
     .decode = decode_process_change,
     POSITIVE(0),
     .subject = ARG(0)},
    {"setpriority", {141, 97, 140}, .decode = decode_priority, .subject = ARG(1)},
    {"ioprio_set", {251, 289, 30}, .decode = decode_priority, .subject = ARG(1)},
    {"ptrace", {101, 26, 117}, .decode = decode_ptrace, .subject = ARG(1)},

    /* Sockets */
    {"socket", {41, 359, 198}, .decode = decode_socket, ONE_OF(0, raw_families)},
    {"bind", {49, 361, 200}, .decode = decode_bind},
    {"listen", {50, 363, 201}, .decode = decode_listen},
    {"connect", {42, 362, 203}, .decode = decode_connect},
    {"sendto", {44, 369, 206}, .decode = decode_sendto, NOT_NULL(4), .watched = ARG(0)},
    {"sendmsg", {46, 370, 211}, .decode = decode_sendmsg},
    {"sendmmsg", {307, 345, 269}, .decode = decode_sendmmsg},
    {"setsockopt",
     {54, 366, 208},
     .decode = decode_setsockopt,
     ONE_OF(2, firewall_options),
     NEEDS(NET_ADMIN),
     CONFINED(NET)},
    {"socketcall", {NONE, 102, NONE}, .decode = decode_socketcall},
    {"write", {1, 4, 64}, .decode = decode_write, WATCHED(0)},
    {"writev", {20, 146, 66}, .decode = decode_writev, WATCHED(0)},
    {"pwritev2", {328, 379, 287}, .decode = decode_writev, WATCHED(0)},
    {"sendfile", {40, 187, 71}, .decode = decode_splice, WATCHED(0)},
    {"sendfile64", {NONE, 239, NONE}, .decode = decode_splice, WATCHED(0)},
    {"splice", {275, 313, 76}, .decode = decode_splice, WATCHED(2)},
    {"io_submit", {209, 248, 2}, .decode = decode_io_submit},
    {"dup", {32, 41, 23}, .decode = decode_dup, WATCHED(0)},
    {"dup2", {33, 63, NONE}, .decode = decode_dup, WATCHED(0)},
    {"dup3", {292, 330, 24}, .decode = decode_dup, WATCHED(0)},

    /* Mounts and namespaces */
    {"mount", {165, 21, 40}, .decode = decode_mount},
    {"umount", {NONE, 22, NONE}, .decode = decode_mount_change, .path = ARG(0)},
    {"umount2", {166, 52, 39}, .decode = decode_mount_change, .path = ARG(0)},
    {"pivot_root", {155, 217, 41}, .decode = decode_mount_change, .path = ARG(0)},
    {"move_mount", {429, 429, 429}, .decode = decode_mount_change, .at = ARG(2), .path = ARG(3)},
    {"mount_setattr", {442, 442, 442}, .decode = decode_mount_change, AT_PATH},
    {"fsconfig", {431, 431, 431}, .decode = decode_fsconfig},
    {"unshare", {272, 310, 97}, .decode = decode_unshare},
    {"setns", {308, 346, 268}, .decode = decode_setns},

    /* The whole system */
    {"sethostname", {170, 74, 161}, .decode = decode_system, NEEDS(SYS_ADMIN), CONFINED(UTS)},
    {"setdomainname", {171, 121, 162}, .decode = decode_system, NEEDS(SYS_ADMIN), CONFINED(UTS)},
    {"settimeofday", {164, 79, 170}, .decode = decode_system, NEEDS(SYS_TIME)},
    {"stime", {NONE, 25, NONE}, .decode = decode_system, NEEDS(SYS_TIME)},
    {"clock_settime", {227, 264, 112}, .decode = decode_system, NEEDS(SYS_TIME)},
    {"clock_settime64", {NONE, 404, NONE}, .decode = decode_system, NEEDS(SYS_TIME)},
    {"adjtimex", {159, 124, 171}, .decode = decode_adjtimex, .subject = ARG(0), NEEDS(SYS_TIME)},
    {"clock_adjtime",
     {305, 343, 266},
     .decode = decode_adjtimex,
     .subject = ARG(1),
     NEEDS(SYS_TIME)},
    {"clock_adjtime64",
     {NONE, 405, NONE},
     .decode = decode_adjtimex,
     .subject = ARG(1),
     NEEDS(SYS_TIME)},
    {"init_module", {175, 128, 105}, .decode = decode_system, NEEDS(SYS_MODULE)},
    {"finit_module", {313, 350, 273}, .decode = decode_system, NEEDS(SYS_MODULE)},
    {"delete_module", {176, 129, 106}, .decode = decode_system, NEEDS(SYS_MODULE)},
    {"reboot", {169, 88, 142}, .decode = decode_system, NEEDS(SYS_BOOT), CONFINED(PID)},
    {"kexec_load", {246, 283, 104}, .decode = decode_system, NEEDS(SYS_BOOT)},
    {"kexec_file_load", {320, NONE, 294}, .decode = decode_system, NEEDS(SYS_BOOT)},
    {"swapon", {167, 87, 224}, .decode = decode_system, NEEDS(SYS_ADMIN)},
    {"swapoff", {168, 115, 225}, .decode = decode_system, NEEDS(SYS_ADMIN)},
    {"acct", {163, 51, 89}, .decode = decode_system, NEEDS(SYS_PACCT)},
    {"iopl", {172, 110, NONE}, .decode = decode_system, NEEDS(SYS_RAWIO)},
    {"ioperm", {173, 101, NONE}, .decode = decode_system, NEEDS(SYS_RAWIO)},
    {"vhangup", {153, 111, 58}, .decode = decode_system, NEEDS(SYS_TTY_CONFIG)},
    {"syslog",
     {103, 103, 116},
     .decode = decode_system,
     ONE_OF(0, kernel_log_changes),
     NEEDS(SYSLOG)},
    {"bpf", {321, 357, 280}, .decode = decode_system, ONE_OF(0, bpf_attachments)},
    {"fanotify_init",
     {300, 338, 262},
     .decode = decode_system,
     ANY_BITS(0, FAN_CLASS_CONTENT | FAN_CLASS_PRE_CONTENT),
     NEEDS(SYS_ADMIN)},
    {"quotactl", {179, 131, 60}, .decode = decode_quotactl, .subject = ARG(0), NEEDS(SYS_ADMIN)},
    {"quotactl_fd",
     {443, 443, 443},
     .decode = decode_quotactl,
     .subject = ARG(1),
     NEEDS(SYS_ADMIN)},
    {"add_key", {248, 286, 217}, .decode = decode_add_key, .subject = ARG(4)},
    {"request_key", {249, 287, 218}, .decode = decode_add_key, .subject = ARG(3)},
    {"keyctl", {250, 288, 219}, .decode = decode_keyctl, UNLESS_ONE_OF(0, key_queries)},

    /* Inter-process objects */
    {"shmget", {29, 395, 194}, .decode = decode_ipc_get, .subject = ARG(0), .flags = ARG(2)},
    {"semget", {64, 393, 190}, .decode = decode_ipc_get, .subject = ARG(0), .flags = ARG(2)},
    {"msgget", {68, 399, 186}, .decode = decode_ipc_get, .subject = ARG(0), .flags = ARG(1)},
    {"shmat", {30, 397, 196}, .decode = decode_ipc_use, .subject = ARG(0)},
    {"semop", {65, NONE, 193}, .decode = decode_ipc_use, .subject = ARG(0)},
    {"semtimedop", {220, NONE, 192}, .decode = decode_ipc_use, .subject = ARG(0)},
    {"semtimedop_time64", {NONE, 420, NONE}, .decode = decode_ipc_use, .subject = ARG(0)},
    {"msgsnd", {69, 400, 189}, .decode = decode_ipc_use, .subject = ARG(0)},
    {"msgrcv", {70, 401, 188}, .decode = decode_ipc_use, .subject = ARG(0)},
    {"shmctl", {31, 396, 195}, .decode = decode_ipc_control, .subject = ARG(0), .flags = ARG(1)},
    {"msgctl", {71, 402, 187}, .decode = decode_ipc_control, .subject = ARG(0), .flags = ARG(1)},
    {"semctl", {66, 394, 191}, .decode = decode_ipc_control, .subject = ARG(0), .flags = ARG(2)},
    {"ipc", {NONE, 117, NONE}, .decode = decode_ipc_multiplexer},
    {"mq_open", {240, 277, 180}, .decode = decode_queue, .subject = ARG(0), .flags = ARG(1)},
    {"mq_unlink", {241, 278, 181}, .decode = decode_queue, .subject = ARG(0)},
};

const size_t syscall_count = COUNT_OF(syscalls);
