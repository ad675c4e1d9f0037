#include "run/inheritance.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"

void prepare_environment(const Policy *policy, const char *temp, StringList *environment)
{
    environment_set(environment, "TMPDIR", temp);
    /* Some programs, Check among them, know only these, and otherwise use /tmp. */
    static const char *const synonyms[] = {"TEMP", "TMP"};
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (environment_get(environment, synonyms[i]) || policy_has_strict_temp(policy))
            environment_set(environment, synonyms[i], temp);

    /* Otherwise npm asks DNS about its own updates. */
    environment_set_default(environment, "npm_config_update_notifier", "false");
}

void pin_tool_homes(const char *home, StringList *environment)
{
    static const struct {
        const char *variable;
        const char *path;
        const char *sign; /* what must exist in the home; NULL for a cache that is made on demand */
    } homes[] = {
        {"CARGO_HOME", ".cargo", ".cargo"},
        {"RUSTUP_HOME", ".rustup", ".rustup"},
        {"PYENV_ROOT", ".pyenv", ".pyenv"},
        {"PYTHONUSERBASE", ".local", ".local/lib"},
        {"RBENV_ROOT", ".rbenv", ".rbenv"},
        {"NVM_DIR", ".nvm", ".nvm"},
        {"VOLTA_HOME", ".volta", ".volta"},
        {"ASDF_DATA_DIR", ".asdf", ".asdf"},
        {"COREPACK_HOME", ".cache/node/corepack", ".cache/node/corepack"},
        {"UV_CACHE_DIR", ".cache/uv", ".cache/uv"},
        {"GOPATH", "go", "go/pkg"},
        {"GOCACHE", ".cache/go-build", ".cache/go-build"},
        {"npm_config_userconfig", ".npmrc", ".npmrc"},
        {"npm_config_cache", ".npm", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        AUTO_FREE char *path = path_join(home, homes[i].path);
        if (!homes[i].sign || path_exists_in(home, homes[i].sign))
            environment_set_default(environment, homes[i].variable, path);
    }
}

static bool is_inherited_for_writing(int fd, struct stat *ret_info)
{
    return fcntl(fd, F_GETFD) == 0 && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY &&
           fstat(fd, ret_info) == 0;
}

void list_inherited_outputs(StringList *paths)
{
    AUTO_LIST StringList names = {0};
    list_directory_at(AT_FDCWD, "/proc/self/fd", &names);
    for (size_t i = 0; i < names.count; i++) {
        const int fd = (int)strtol(names.items[i], NULL, 10);
        AUTO_FREE char *path = NULL;
        struct stat info;
        struct stat named;
        if (is_inherited_for_writing(fd, &info) &&
            (S_ISREG(info.st_mode) || S_ISFIFO(info.st_mode)) &&
            read_link_at(AT_FDCWD, descriptor_path(fd).text, &path) == 0 && path[0] == '/' &&
            lstat(path, &named) == 0 && same_inode(&info, &named) &&
            !is_mount_root(AT_FDCWD, path) && !list_contains(paths, path))
            list_add(paths, path);
    }
}

int admit_inherited_files(Policy *policy, const LandlockRuleset *landlock, Error *error)
{
    AUTO_LIST StringList names = {0};
    const int result = list_directory_at(AT_FDCWD, "/proc/self/fd", &names);
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot list /proc/self/fd");
    for (size_t i = 0; i < names.count; i++) {
        const int fd = (int)strtol(names.items[i], NULL, 10);
        struct stat info;
        if (!is_inherited_for_writing(fd, &info))
            continue;
        policy_add_inherited_file(policy, &info);
        landlock_grant_descriptor(landlock, fd);
    }
    return 0;
}
