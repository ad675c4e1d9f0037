#include "survey/memory_limit.h"

#include "base/file.h"
#include "tracee/proc.h"

#include <sched.h>
#include <signal.h>
#include <string.h>

size_t count_processors(void)
{
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? (size_t)CPU_COUNT(&usable) : 1;
}

uint64_t usable_memory(void)
{
    const uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    AUTO_BUFFER Buffer text = {0};
    read_file_at(AT_FDCWD, "/sys/fs/cgroup/memory.max", 64, &text);
    const uint64_t allowed = strtoull(buffer_text(&text), NULL, 10);
    return allowed > 0 && allowed < physical ? allowed : physical;
}

/* Files that are mapped do not count, since the kernel can drop those. */
static uint64_t sum_of(const PidList *processes, const char *entry, const char *const *fields)
{
    uint64_t kibibytes = 0;
    for (size_t i = 0; i < processes->count; i++) {
        AUTO_BUFFER Buffer text = {0};
        proc_read(processes->pids[i], entry, &text);
        for (const char *const *field = fields; *field; field++) {
            const char *const at = strstr(buffer_text(&text), *field);
            kibibytes += at ? strtoull(at + strlen(*field), NULL, 10) : 0;
        }
    }
    return kibibytes * 1024;
}

uint64_t enforce_memory_limit(pid_t tracer, uint64_t limit)
{
    PidList all = {0};
    PidList traced = {0};
    proc_list(&all);
    for (size_t i = 0; i < all.count; i++) {
        ProcStatus status;
        if (proc_status(all.pids[i], &status) == 0 && status.tracer == tracer)
            APPEND(traced.pids, traced.count, all.pids[i]);
    }
    /* The quick sum counts twice what a fork shares. */
    uint64_t used =
        sum_of(&traced, "status", (const char *[]){"\nRssAnon:", "\nRssShmem:", "\nVmSwap:", NULL});
    if (used > limit)
        used = sum_of(&traced, "smaps_rollup",
                      (const char *[]){"\nPss_Anon:", "\nPss_Shmem:", "\nSwapPss:", NULL});
    for (size_t i = 0; used > limit && i < traced.count; i++)
        kill(traced.pids[i], SIGKILL);
    free(all.pids);
    free(traced.pids);
    return used;
}
