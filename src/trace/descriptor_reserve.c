#include "trace/descriptor_reserve.h"

#include "base/file.h"

#include <limits.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define SHORTAGE "too many open files; raise the limit with ulimit -n"

enum {
    SPARE_FOR_CALL = 16,
    SPARE_FOR_RUN = 32,
    AMPLE_LIMIT = 4096,
};

static struct rlimit inherited;
static int first_spare = INT_MAX;

static bool has_spare(int count)
{
    int copies[SPARE_FOR_RUN];
    int made = 0;
    while (made < count && (copies[made] = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) >= 0)
        made++;
    for (int i = 0; i < made; i++)
        close(copies[i]);
    return made == count;
}

int descriptors_raise_limit(Error *error)
{
    if (getrlimit(RLIMIT_NOFILE, &inherited) < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot read the limit on open files");
    struct rlimit limit = {inherited.rlim_max, inherited.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &limit) < 0)
        limit = inherited;
    first_spare = (int)MIN(limit.rlim_cur, INT_MAX) - SPARE_FOR_CALL;
    /* No run inherits so many that such a limit is near. */
    return limit.rlim_cur >= AMPLE_LIMIT || has_spare(SPARE_FOR_RUN)
               ? 0
               : FAIL(error, STAGE_SET_UP, SHORTAGE);
}

void descriptors_restore_limit(void)
{
    if (inherited.rlim_max > 0)
        setrlimit(RLIMIT_NOFILE, &inherited);
}

void descriptors_require_reserve(void)
{
    /* The kernel hands out the lowest free number, so the last ones are taken last. */
    if (fcntl(first_spare, F_GETFD) >= 0 && !has_spare(SPARE_FOR_CALL))
        fatal(SHORTAGE);
}
