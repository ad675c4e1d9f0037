#include "cli/choices.h"

#include "base/memory.h"

void choices_add(Choices *choices, OptionId option, const char *value, const char *origin)
{
    APPEND(choices->items, choices->count,
           (Choice){option, copy_optional(value), copy_optional(origin)});
}

void choices_add_all(Choices *choices, const Choices *more)
{
    for (size_t i = 0; i < more->count; i++)
        choices_add(choices, more->items[i].option, more->items[i].value, more->items[i].origin);
}

const Choice *choices_last(const Choices *choices, OptionId option)
{
    for (size_t i = choices->count; i-- > 0;)
        if (choices->items[i].option == option)
            return &choices->items[i];
    return NULL;
}

bool choices_prefer(const Choices *choices, OptionId option, OptionId rival)
{
    const Choice *const choice = choices_last(choices, option);
    const Choice *const other = choices_last(choices, rival);
    return choice && (!other || choice > other);
}

int choice_refuse(const Choice *choice, const char *expected, Error *error)
{
    error_describe(error, STAGE_USAGE, "%s%s takes %s, not '%s'", choice->origin ? "" : "--",
                   options[choice->option].name, expected, choice->value);
    if (choice->origin)
        error_locate(error, STAGE_POLICY, choice->origin);
    return -1;
}

void choices_free(Choices *choices)
{
    for (size_t i = 0; i < choices->count; i++) {
        free(choices->items[i].value);
        free(choices->items[i].origin);
    }
    free(choices->items);
    *choices = (Choices){0};
}
