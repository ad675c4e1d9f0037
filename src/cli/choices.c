#include "cli/choices.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

Choice *choices_add(Choices *choices, OptionId option, const char *value, const char *origin)
{
    APPEND(choices->items, choices->count,
           (Choice){option, copy_optional(value), copy_optional(origin), NULL});
    return &choices->items[choices->count - 1];
}

void choices_add_all(Choices *choices, const Choices *more)
{
    for (size_t i = 0; i < more->count; i++) {
        const Choice *const choice = &more->items[i];
        choices_add(choices, choice->option, choice->value, choice->origin)->tests =
            copy_optional(choice->tests);
    }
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

int read_seconds(const Choices *choices, OptionId option, Nanoseconds *duration, Error *error)
{
    static const double most_seconds = 1e9;
    const Choice *const choice = choices_last(choices, option);
    if (!choice)
        return 0;
    const size_t length = strspn(choice->value, "0123456789.");
    char *end = NULL;
    const double seconds = strtod(choice->value, &end);
    if (length == 0 || end != choice->value + length || (*end && !same_text(end, "s")) ||
        seconds > most_seconds)
        return choice_refuse(choice, "a number of seconds, such as 600 or 0.5", error);
    const Nanoseconds exact = (Nanoseconds)(seconds * (double)SECOND);
    *duration = exact == 0 && seconds > 0 ? 1 : exact;
    return 0;
}

int read_size(const Choices *choices, OptionId option, off_t *size, Error *error)
{
    static const char units[] = "KMGT";
    static const double most_bytes = 1e18;
    const Choice *const choice = choices_last(choices, option);
    if (!choice)
        return 0;
    const char *const text = choice->value;
    const size_t length = strspn(text, "0123456789.");
    char *end = NULL;
    double bytes = strtod(text, &end);
    const char *rest = text + length + strspn(text + length, " ");
    const char *const unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        bytes *= (double)((uint64_t)1024 << (10 * (unit - units)));
        rest += rest[1] == 'i' ? 2 : 1;
    }
    if (length == 0 || end != text + length || (*rest && strcasecmp(rest, "B") != 0) ||
        bytes > most_bytes)
        return choice_refuse(choice, "a size, such as 4096, 100M or 4GiB", error);
    *size = (off_t)bytes;
    return 0;
}

int read_word(const Choices *choices, OptionId option, size_t *ret_index, Error *error)
{
    const Choice *const choice = choices_last(choices, option);
    AUTO_LIST StringList words = {0};
    AUTO_BUFFER Buffer expected = {0};
    list_add_split(&words, options[option].words, " ");
    for (size_t i = 0; i < words.count; i++) {
        *ret_index = i;
        if (!choice || strcasecmp(choice->value, words.items[i]) == 0)
            return 0;
        const char *const separator = i + 1 < words.count ? ", " : " or ";
        buffer_printf(&expected, "%s%s", i > 0 ? separator : "", words.items[i]);
    }
    return choice_refuse(choice, buffer_text(&expected), error);
}

static bool suits_color(int fd)
{
    const char *const no_color = getenv("NO_COLOR");
    return !(no_color && *no_color) && !same_optional(getenv("TERM"), "dumb") && isatty(fd);
}

int read_color(const Choices *choices, int fd, bool *ret_has_color, Error *error)
{
    enum {
        AUTO,
        ALWAYS,
        NEVER
    };
    size_t when = AUTO;
    if (read_word(choices, OPTION_COLOR, &when, error) < 0)
        return -1;
    *ret_has_color = when == AUTO ? suits_color(fd) : when == ALWAYS;
    return 0;
}

void choices_free(Choices *choices)
{
    for (size_t i = 0; i < choices->count; i++) {
        free(choices->items[i].value);
        free(choices->items[i].origin);
        free(choices->items[i].tests);
    }
    free(choices->items);
    *choices = (Choices){0};
}
