/* PHPUnit: the object whose TestCase::run is on PHP's stack knows its method and its data set. */
#include "runner/runner.h"

#include "base/pathname.h"
#include "base/text.h"
#include "stack/php.h"

#include <inttypes.h>

static bool recognises(Program *program)
{
    return matches_one_of(path_base(program->path), PHP_PROGRAMS);
}

static bool runs_test_case(const Php *php, const PhpCall *call, const char *function)
{
    if (!is_one_of(function, "run runBare"))
        return false;
    AUTO_FREE char *class_name = php_class_name(php, call->declaring_class);
    return same_optional(class_name, "PHPUnit\\Framework\\TestCase");
}

/* A test may run another TestCase, so the outermost counts. Its `object` is 0 if there is none. */
static PhpCall find_test(const Php *php, const Tracee *tracee, const char **ret_phase)
{
    PhpCall test = {0};
    const char *phase = NULL;
    uint64_t object_of_phase = 0;
    for (PhpCall call = {0}; php_next_call(php, tracee, &call);) {
        AUTO_FREE char *function = call.object ? php_function_name(php, call.function) : NULL;
        if (function && runs_test_case(php, &call, function)) {
            test = call;
        } else if (function && is_one_of(function, "setUp tearDown")) {
            phase = same_text(function, "setUp") ? "setup" : "teardown";
            object_of_phase = call.object;
        }
    }
    *ret_phase = object_of_phase == test.object ? phase : NULL;
    return test;
}

static char *text_property(const Php *php, const PhpCall *test, const char *name)
{
    return php_property(php, test, name).text;
}

static char *describe_data_set(const Php *php, const PhpCall *test)
{
    const PhpValue data = php_property(php, test, "data");
    free(data.text);
    if (data.type != PHP_ARRAY)
        return NULL;
    if (data.number == 0)
        return copy_text("");
    const PhpValue key = php_property(php, test, "dataName");
    AUTO_FREE char *label = key.text;
    if (key.type == PHP_INTEGER)
        return format_text(" with data set #%" PRId64, key.number);
    return label ? format_text(" with data set \"%s\"", label) : NULL;
}

/* A test that depends on others is skipped if it runs alone. Without a file it gets no rerun. */
static char *file_to_rerun(const Php *php, const PhpCall *test, const char *root)
{
    const PhpValue dependencies = php_property(php, test, "dependencies");
    free(dependencies.text);
    AUTO_FREE char *file = php_class_file(php, php_class_of(php, test->object));
    if (!file || file[0] != '/' || dependencies.number > 0)
        return NULL;
    const char *const in_root = path_strictly_below(file, root);
    return in_root ? copy_text(in_root) : take_text(&file);
}

static bool name_thread(const StoppedThread *stopped, TestName *ret_test)
{
    MemoryReader reader = {.tid = stopped->tracee.tid};
    const Php php = {runtime_layout(stopped->runtime, &php_interpreter, &reader), &reader};
    const char *phase = NULL;
    const PhpCall test = php.layout ? find_test(&php, &stopped->tracee, &phase) : (PhpCall){0};
    if (!test.object)
        return false;
    AUTO_FREE char *class_name = php_class_name(&php, php_class_of(&php, test.object));
    AUTO_FREE char *method = text_property(&php, &test, "methodName");
    if (!method) /* before PHPUnit 11 */
        method = text_property(&php, &test, "name");
    AUTO_FREE char *data_set = describe_data_set(&php, &test);
    if (!class_name || !method || !data_set || reader.has_failed)
        return false;
    *ret_test = (TestName){.name = format_text("%s::%s%s", class_name, method, data_set),
                           .named_by = NAMED_BY_STACK,
                           .phase = phase,
                           .scope = file_to_rerun(&php, &test, stopped->root)};
    return true;
}

/* Only a filter between slashes is taken as it stands. In others, # and @ pick data sets. */
static bool select_test(Rerun *rerun)
{
    if (!rerun->test->scope)
        return false;
    rerun_add_pattern(rerun, "--filter", rerun->test->name, NULL);
    char **const pattern = &rerun->words.items[rerun->words.count - 1];
    Buffer filter = {0};
    buffer_append_byte(&filter, '/');
    for (const char *at = *pattern; *at; at++)
        buffer_printf(&filter, "%s%c", *at == '/' ? "\\" : "", *at);
    buffer_append_byte(&filter, '/');
    replace_text(pattern, buffer_take(&filter));
    rerun_add_path(rerun, rerun->test->scope);
    return true;
}

/* Its cache lies beside its configuration, or else in whatever directory it starts in. */
static const Preset preset = {
    .name = "phpunit",
    .in_project = ".phpunit.result.cache .phpunit.cache/",
};

const Runner phpunit_runner = {
    .name = "phpunit",
    .recognises = recognises,
    .name_thread = name_thread,
    .rerun = {.programs = "phpunit phpunit.phar simple-phpunit",
              .usual = "vendor/bin/phpunit",
              .kept_flags = "--no-configuration --process-isolation",
              .kept_options = "-c --configuration --bootstrap -d --include-path",
              .select = select_test},
    .early_stop = {"--stop-on-failure --stop-on-error --stop-on-defect", "phpunit*.xml*",
                   "stopOn(?:Failure|Error|Defect)=\"true\"", .undo = NULL},
    .preset = &preset,
};
