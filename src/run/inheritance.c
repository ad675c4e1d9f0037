#include "run/inheritance.h"

#include "base/environment.h"
#include "base/file.h"

void prepare_environment(const Policy *policy, const char *temp, StringList *environment)
{
    environment_set(environment, "TMPDIR", temp);
    /* Some programs, Check among them, know only these, and otherwise use /tmp. */
    static const char *const synonyms[] = {"TEMP", "TMP"};
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (environment_get(environment, synonyms[i]) || policy_has_strict_temp(policy))
            environment_set(environment, synonyms[i], temp);

    /* Otherwise npm asks DNS about its own updates, and "git status" rewrites the index. */
    environment_set_default(environment, "npm_config_update_notifier", "false");
    environment_set_default(environment, "GIT_OPTIONAL_LOCKS", "0");
}

int admit_inherited_files(Policy *policy, const Wall *wall, Error *error)
{
    AUTO_LIST StringList names = {0};
    const int result = list_directory_at(AT_FDCWD, "/proc/self/fd", &names);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot list /proc/self/fd");
    for (size_t i = 0; i < names.count; i++) {
        const int fd = (int)strtol(names.items[i], NULL, 10);
        struct stat info;
        if (fcntl(fd, F_GETFD) != 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY ||
            fstat(fd, &info) < 0)
            continue;
        policy_add_inherited_file(policy, &info);
        wall_grant_descriptor(wall, fd);
    }
    return 0;
}
