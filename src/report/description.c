#include "report/description.h"

void description_append(const Description *description, const char *separator, Buffer *out)
{
    const char *const details[][2] = {
        {"mutant", description->mutant}, {"made by", description->made_by},
        {"test", description->test},     {"at", description->source},
        {"by", description->command},    {"to accept it", description->remedy},
    };
    buffer_printf(out, "%s %s", description->target, description->happened);
    for (size_t i = 0; i < COUNT_OF(details); i++)
        if (details[i][1])
            buffer_printf(out, "%s%s: %s", separator, details[i][0], details[i][1]);
}

void description_free(Description *description)
{
    free(description->target);
    free(description->happened);
    free(description->made_by);
    free(description->test);
    free(description->source);
    free(description->command);
    free(description->remedy);
}
