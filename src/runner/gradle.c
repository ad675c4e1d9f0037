/* Gradle, which skips a test task that is UP-TO-DATE, or takes its result FROM-CACHE. */
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "runner/runner.h"

/* --rerun-tasks would compile everything again as well. */
static const char init_script[] = "gradle.allprojects {\n"
                                  "    tasks.withType(AbstractTestTask) {\n"
                                  "        outputs.upToDateWhen { false }\n"
                                  "        outputs.cacheIf { false }\n"
                                  "    }\n"
                                  "}\n";

static bool is_entry_point(const char *word)
{
    const char *const name = path_base(word);
    return is_one_of(word, "org.gradle.launcher.GradleMain org.gradle.wrapper.GradleWrapperMain") ||
           same_text(name, "gradle-wrapper.jar") || after_prefix(name, "gradle-gradle-cli-main");
}

static size_t find_entry_point(const StringList *argv)
{
    size_t found = NOT_AMONG_ARGUMENTS;
    for (size_t i = 1; i < argv->count; i++)
        if (is_entry_point(argv->items[i]) &&
            !is_one_of(argv->items[i - 1], "-cp -classpath --class-path"))
            found = i;
    return found;
}

static void bypass_cache(CacheBypass *bypass)
{
    const size_t entry_point = find_entry_point(bypass->invocation.argv);
    if (entry_point == NOT_AMONG_ARGUMENTS)
        return;
    AUTO_FREE char *path = path_join(bypass->workspace, "rerun-tests.gradle");
    AUTO_CLOSE int fd = or_errno(open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644));
    const int result = fd < 0 ? fd : write_all(fd, init_script, strlen(init_script));
    if (result == 0)
        list_add_owned(&bypass->additions.arguments, format_text("--init-script=%s", path));
    if (result < 0 && !list_contains(bypass->invocation.argv, "--rerun-tasks"))
        bypass->obstacle = "give it --rerun-tasks";
    bypass->additions.position = entry_point + 1;
}

const Runner gradle_runner = {
    .name = "gradle",
    .cache_programs = "java",
    .bypass_cache = bypass_cache,
};
