#include "runner/junit_rerun.h"

#include "base/pathname.h"
#include "base/text.h"

/* Globs for the words that say how, and not what, to test. */
typedef struct {
    const char *flags;
    const char *options; /* the next word is their value */
    const char *dropped; /* exceptions, for a flag or for a value */
} Kept;

static void add_kept(Rerun *rerun, size_t from, Kept kept)
{
    const StringList *const argv = rerun->outer_argv;
    for (size_t i = from; i < argv->count; i++) {
        const bool has_value = i + 1 < argv->count && matches_one_of(argv->items[i], kept.options);
        const char *const word = argv->items[i];
        i += has_value;
        if (matches_one_of(argv->items[i], kept.dropped))
            continue;
        if (has_value || matches_one_of(word, kept.flags))
            list_add(&rerun->words, word);
        if (has_value)
            list_add(&rerun->words, argv->items[i]);
    }
}

/* JUnit 4 has added a case such as "[0]" to the method's name. */
static bool has_cases(const TestName *test)
{
    const char *const rest = test->scope ? after_prefix(test->scope, test->name) : NULL;
    return rest && *rest == '[';
}

static bool select_in_maven(Rerun *rerun, size_t from)
{
    const char *const name = rerun->test->name;
    if (strpbrk(name, ",+")) /* they separate patterns, and cannot be quoted */
        return false;
    list_add(&rerun->words, "test");
    add_kept(rerun, from,
             (Kept){"-o --offline -q --quiet -B --batch-mode -am --also-make -D?* -P?* --file=* "
                    "--settings=* --projects=* --activate-profiles=*",
                    "-D --define -P --activate-profiles -f --file -s --settings -gs -pl --projects",
                    "-Dtest=* test=* *failIfNo*Tests=*"});
    list_add_owned(&rerun->words,
                   format_text("-Dtest=%s%s", name, has_cases(rerun->test) ? "[*]" : ""));
    /* The other modules do not have it. Surefire 3 renamed the property. */
    list_add(&rerun->words, "-DfailIfNoTests=false");
    list_add(&rerun->words, "-Dsurefire.failIfNoSpecifiedTests=false");
    return true;
}

/* Only the task that has the test will do. The worker's directory is PROJECT/build/tmp/TASK/work.
 */
static bool select_in_gradle(Rerun *rerun, size_t from)
{
    const char *work = NULL;
    for (size_t i = 0; rerun->inner_argv && !work && i < rerun->inner_argv->count; i++)
        work = after_prefix(rerun->inner_argv->items[i], "-Dorg.gradle.internal.worker.tmpdir=");
    const char *const build = work ? strstr(work, "/build/tmp/") : NULL;
    if (!build)
        return false;
    add_kept(rerun, from,
             (Kept){"--offline --no-daemon -q --quiet -D?* -P?* --gradle-user-home=*",
                    "-D -P -g --gradle-user-home", ""});
    AUTO_FREE char *project = copy_prefix(work, (size_t)(build - work));
    const char *const task = build + strlen("/build/tmp/");
    const bool is_top = path_exists_in(project, "settings.gradle") ||
                        path_exists_in(project, "settings.gradle.kts");
    if (!same_optional(project, rerun->directory)) {
        list_add(&rerun->words, "-p");
        list_add_owned(&rerun->words, path_seen_from(rerun->directory, project));
    }
    list_add_owned(&rerun->words,
                   format_text("%s%.*s", is_top ? ":" : "", (int)strcspn(task, "/"), task));
    list_add(&rerun->words, "--tests");
    const char *const name = rerun->test->name;
    const int class_length = (int)strcspn(name, "#");
    list_add_owned(&rerun->words,
                   format_text("%.*s.%s%s", class_length, name, strchr(name, '#') + 1,
                               has_cases(rerun->test) ? "[*]" : ""));
    return true;
}

/* The index of the main class or the jar. */
static size_t find_main(const StringList *argv, size_t at)
{
    while (at < argv->count && strchr("-@", argv->items[at][0]))
        at +=
            1 + is_one_of(argv->items[at],
                          "-cp -classpath --class-path -p --module-path --add-modules --add-opens "
                          "--add-exports --add-reads --patch-module");
    return at;
}

static bool select_in_launcher(Rerun *rerun, size_t from)
{
    const StringList *const argv = rerun->outer_argv;
    const TestName *const test = rerun->test;
    const size_t start = find_main(argv, from);
    if (start >= argv->count)
        return false;
    for (size_t i = from; i <= start; i++)
        list_add(&rerun->words, argv->items[i]);
    /* It can select no less than a class. */
    if (same_text(argv->items[start], "org.junit.runner.JUnitCore")) {
        list_add_owned(&rerun->words, copy_prefix(test->name, strcspn(test->name, "#")));
        return true;
    }
    if (!matches_one_of(path_base(argv->items[start]),
                        "org.junit.platform.console* junit-platform-console*.jar"))
        return false;
    for (size_t i = start + 1; i < argv->count; i++)
        if (argv->items[i][0] == '@') /* a file of arguments, which may hold the class path */
            return false;
    if (start + 1 < argv->count && same_text(argv->items[start + 1], "execute"))
        list_add(&rerun->words, "execute");
    add_kept(rerun, start + 1,
             (Kept){"-cp=* --classpath=* --class-path=* --config=* --config-resource=*",
                    "-cp --classpath --class-path --config --config-resource", ""});
    list_add(&rerun->words, "-m");
    if (test->scope && !has_cases(test))
        list_add(&rerun->words, test->scope);
    else /* the end of a Kotlin name could be taken for parameters */
        list_add_owned(&rerun->words,
                       format_text("%s%s", test->name, ends_with(test->name, ")") ? "()" : ""));
    return true;
}

bool junit_select_test(Rerun *rerun)
{
    const StringList *const argv = rerun->outer_argv;
    if (!argv || !strchr(rerun->test->name, '#'))
        return false;
    const char *const program = rerun->words.items[rerun->words.count - 1];
    size_t from = 1;
    while (from < argv->count && !same_text(argv->items[from - 1], program))
        from++;
    if (is_one_of(path_base(program), "mvn mvnw"))
        return select_in_maven(rerun, from);
    return is_one_of(path_base(program), "gradle gradlew") ? select_in_gradle(rerun, from)
                                                           : select_in_launcher(rerun, from);
}
