#include "policy/spelling.h"

#include "base/text.h"

#include <ctype.h>

static bool is_byte_escape(const char *text)
{
    return after_prefix(text, "\\x") && isxdigit((unsigned char)text[2]) &&
           isxdigit((unsigned char)text[3]) && !after_prefix(text, "\\x00");
}

/* Takes one byte, plain or escaped, off the front of *text. */
static char take_byte(const char **text)
{
    const char *const start = *text;
    if (is_byte_escape(start)) {
        *text += 4;
        return (char)strtol((char[]){start[2], start[3], '\0'}, NULL, 16);
    }
    *text += start[0] == '\\' && start[1] ? 2 : 1;
    return (*text)[-1];
}

const char *spelling_find(const char *text, const char *characters)
{
    for (; *text; take_byte(&text))
        if (strchr(characters, *text))
            return text;
    return NULL;
}

char *spelling_to_literal(const char *text)
{
    Buffer literal = {0};
    while (*text)
        buffer_append_byte(&literal, take_byte(&text));
    return buffer_take(&literal);
}

static void append_plain_byte(Buffer *out, char byte)
{
    if (strchr("*?[]\\", byte))
        buffer_append_byte(out, '\\');
    buffer_append_byte(out, byte);
}

void spelling_append_glob(Buffer *out, const char *text, const char *wildcards)
{
    while (*text) {
        if (strchr(wildcards, *text))
            buffer_append_byte(out, *text++);
        else
            append_plain_byte(out, take_byte(&text));
    }
}

void spelling_append_escaped(Buffer *out, const char *literal)
{
    for (; *literal; literal++)
        append_plain_byte(out, *literal);
}

static int check_backslash(const char *text, const char *at, Error *error)
{
    if (is_byte_escape(at) || (at[1] && at[1] != '/' && !isalnum((unsigned char)at[1])))
        return 0;
    return FAIL(error, STAGE_POLICY,
                "'%s' has a backslash that escapes nothing; separate directories with /, and "
                "write \\\\ for a backslash in a name",
                text);
}

static int check_dollar(const char *text, const char *at, Error *error)
{
    if (!at[1] || !(isalpha((unsigned char)at[1]) || strchr("_{(", at[1])))
        return 0;
    const bool is_home = after_prefix(at, "$HOME") || after_prefix(at, "${HOME}");
    return FAIL(error, STAGE_POLICY,
                "variables are not expanded in '%s'; write %s, or \\$ for a dollar sign in a name",
                text, is_home ? "~/ for the home" : "the path itself");
}

static int check_brace(const char *text, const char *at, Error *error)
{
    const char *const comma = spelling_find(at, ",}/");
    if (!comma || *comma != ',' || !spelling_find(comma, "}"))
        return 0;
    return FAIL(error, STAGE_POLICY,
                "braces are not expanded in '%s'; write one rule for each name, or \\{ for a "
                "brace in a name",
                text);
}

int spelling_check(const char *text, Error *error)
{
    if (*text == '\0')
        return FAIL(error, STAGE_POLICY, "the pattern is empty; name a path or a target");
    for (const char *at = text; *at; take_byte(&at))
        if ((*at == '\\' && check_backslash(text, at, error) < 0) ||
            (*at == '$' && check_dollar(text, at, error) < 0) ||
            (*at == '{' && check_brace(text, at, error) < 0))
            return -1;
    return 0;
}
