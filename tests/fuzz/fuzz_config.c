#include "fuzz.h"

#include "cli/config_file.h"
#include "policy/section.h"

static void try_section(const char *tests)
{
    TestSections sections = {0};
    const TestSection *const section = sections_add(&sections, tests, "config");
    AUTO_FREE char *name = section_sample_name(tests);
    sections_select(&sections, name);
    assert(section->grants);
    sections_free(&sections);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = input_as_file(data, size);
    const DescriptorPath path = descriptor_path(fd);
    Choices choices = {0};
    Error error = {0};
    if (config_load(&(ConfigFile){path.text, "config", true}, &choices, &error) < 0)
        assert(strncmp(error.message, "config", strlen("config")) == 0);
    for (size_t i = 0; i < choices.count; i++)
        assert(options[choices.items[i].option].settable != SET_BY_FLAG_ONLY);
    for (size_t i = 0; i < choices.count; i++)
        if (choices.items[i].tests)
            try_section(choices.items[i].tests);
    choices_free(&choices);
    return 0;
}
