/* CTest tells a test nothing, so its command line stands for it. */
#include "runner/runner.h"

#include "base/text.h"

static bool is_launcher(const Invocation *invocation)
{
    return invocation_find(invocation, "ctest", 1) == 0;
}

static bool name_launched(const Invocation *invocation, TestName *ret_test)
{
    AUTO_LIST StringList words = {0};
    for (size_t i = 0; i < invocation->argv->count; i++) {
        const char *const word = invocation->argv->items[i];
        list_add_owned(&words,
                       word[0] == '/' ? invocation_path(invocation, word) : copy_text(word));
    }
    Buffer line = {0};
    append_shell_words(&line, &words);
    *ret_test = (TestName){.name = buffer_take(&line), .named_by = NAMED_BY_ARGV};
    return true;
}

static const Preset preset = {
    .name = "ctest", .markers = {{"CTestTestfile.cmake", NULL}}, .in_project = "Testing/"};

const Runner ctest_runner = {
    .name = "ctest",
    .names_files = true,
    .is_launcher = is_launcher,
    .name_launched = name_launched,
    .rerun = {.programs = "ctest"},
    .preset = &preset,
};
