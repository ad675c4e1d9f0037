#include "cli/values.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

int read_timeout(const Choices *choices, Nanoseconds *ret_timeout, Error *error)
{
    static const double most_seconds = 1e9;
    const Choice *const choice = choices_last(choices, OPTION_TIMEOUT);
    *ret_timeout = 0;
    if (!choice)
        return 0;
    const size_t length = strspn(choice->value, "0123456789.");
    char *end = NULL;
    const double seconds = strtod(choice->value, &end);
    if (length == 0 || end != choice->value + length || (*end && !same_text(end, "s")) ||
        seconds > most_seconds)
        return choice_refuse(choice, "a number of seconds, such as 600 or 0.5", error);
    const Nanoseconds timeout = (Nanoseconds)(seconds * (double)SECOND);
    *ret_timeout = timeout == 0 && seconds > 0 ? 1 : timeout;
    return 0;
}

int read_size_limit(const Choices *choices, off_t *ret_size, Error *error)
{
    static const char units[] = "KMGT";
    static const double most_bytes = 1e18;
    const Choice *const choice = choices_last(choices, OPTION_MAX_FILE_SIZE);
    const char *const text = choice ? choice->value : "4G";
    const size_t length = strspn(text, "0123456789.");
    char *end = NULL;
    double size = strtod(text, &end);
    const char *rest = text + length + strspn(text + length, " ");
    const char *const unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        size *= (double)((uint64_t)1024 << (10 * (unit - units)));
        rest += rest[1] == 'i' ? 2 : 1;
    }
    if (length == 0 || end != text + length || (*rest && strcasecmp(rest, "B") != 0) ||
        size > most_bytes)
        return choice_refuse(choice, "a size, such as 4096, 100M or 4GiB", error);
    *ret_size = (off_t)size;
    return 0;
}

static bool suits_color(int fd)
{
    const char *const no_color = getenv("NO_COLOR");
    return !(no_color && *no_color) && !same_optional(getenv("TERM"), "dumb") && isatty(fd);
}

int read_color(const Choices *choices, int fd, bool *ret_has_color, Error *error)
{
    const Choice *const choice = choices_last(choices, OPTION_COLOR);
    if (!choice || strcasecmp(choice->value, "auto") == 0)
        *ret_has_color = suits_color(fd);
    else if (strcasecmp(choice->value, "always") == 0)
        *ret_has_color = true;
    else if (strcasecmp(choice->value, "never") == 0)
        *ret_has_color = false;
    else
        return choice_refuse(choice, "auto, always or never", error);
    return 0;
}

int read_stacks(const Choices *choices, StackChoice *ret_stacks, Error *error)
{
    const Choice *const choice = choices_last(choices, OPTION_STACKS);
    if (!choice || strcasecmp(choice->value, "escapes") == 0)
        *ret_stacks = STACKS_ESCAPES;
    else if (strcasecmp(choice->value, "all") == 0)
        *ret_stacks = STACKS_ALL;
    else if (strcasecmp(choice->value, "none") == 0)
        *ret_stacks = STACKS_NONE;
    else
        return choice_refuse(choice, "escapes, all or none", error);
    return 0;
}
