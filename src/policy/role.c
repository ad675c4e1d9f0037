/* Tells make's own machinery from the tests that it runs. */
#include "base/pathname.h"
#include "base/text.h"
#include "policy/git_index.h"
#include "policy/policy.h"

#define MAKES "make gmake"
#define SHELLS "sh dash bash ash ksh mksh zsh"
#define TEST_DRIVERS "test-driver tap-driver.sh"
#define HARNESS_TOOLS "rm mv awk gawk mawk nawk"

static bool argument_names(const StringList *argv, size_t index, const char *names)
{
    return index < argv->count && is_one_of(path_base(argv->items[index]), names);
}

/* A multi-call binary such as BusyBox goes by the name that it was called by. */
static bool runs(const char *exe, const StringList *argv, const char *names)
{
    if (!exe || is_one_of(path_base(exe), "busybox coreutils"))
        return argument_names(argv, 0, names);
    return is_one_of(path_base(exe), names);
}

static bool has_inline_script(const StringList *argv)
{
    for (size_t i = 1; i < argv->count; i++)
        if (argv->items[i][0] == '-' && ends_with(argv->items[i], "c"))
            return argument_names(argv, 0, SHELLS);
    return false;
}

Role policy_role_of(Role parent, const char *exe, const StringList *argv)
{
    if (runs(exe, argv, MAKES))
        return ROLE_MAKE;
    const Role in_git = git_role_of(exe, argv);
    if (in_git != ROLE_OTHER)
        return in_git;
    if (!role_is_makes(parent) || parent == ROLE_HARNESS_TOOL)
        return ROLE_OTHER;
    if (runs(exe, argv, HARNESS_TOOLS))
        return ROLE_HARNESS_TOOL;
    if (parent == ROLE_TEST_DRIVER)
        return ROLE_OTHER;
    if (runs(exe, argv, "env")) /* how a recipe starts the TAP driver */
        return ROLE_RECIPE;
    if (argument_names(argv, 0, TEST_DRIVERS) || argument_names(argv, 1, TEST_DRIVERS))
        return ROLE_TEST_DRIVER;
    return parent == ROLE_MAKE && has_inline_script(argv) ? ROLE_RECIPE : ROLE_OTHER;
}
