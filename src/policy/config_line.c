#include "policy/config_line.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

/* Besides the usual two, what arrives with text pasted from a page or saved by an old editor. */
static const char *const blanks[] = {
    " ", "\t", "\f", "\x1a", "\u00a0", "\u2007", "\u2009", "\u200b", "\u202f", "\u3000", "\ufeff",
};

typedef struct {
    const char *open;
    const char *close;
} Quotes;

static const Quotes quote_pairs[] = {
    {"\"", "\""},
    {"'", "'"},
    {"\u201c", "\u201d"},
    {"\u2018", "\u2019"},
};

static const char *after_blank(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (*text == *blanks[i] && after_prefix(text, blanks[i]))
            return text + strlen(blanks[i]);
    return NULL;
}

static const char *skip_blanks(const char *text)
{
    for (const char *next; (next = after_blank(text));)
        text = next;
    return text;
}

static bool says_nothing(const char *text)
{
    text = skip_blanks(text);
    return *text == '\0' || *text == '#';
}

static const char *next_byte(const char *text)
{
    return text + (text[0] == '\\' && text[1] ? 2 : 1);
}

char *config_line_key(const char *line, const char **ret_rest)
{
    if (says_nothing(line))
        return NULL;
    const char *start = skip_blanks(line);
    if (after_prefix(start, "--"))
        start += 2;
    const char *end = start;
    while (*end && *end != '=' && *end != '#' && !after_blank(end))
        end++;
    char *const key = copy_prefix(start, (size_t)(end - start));
    for (char *letter = key; *letter; letter++)
        *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
    *ret_rest = end;
    return key;
}

static int read_quoted(const char *key, const char *start, const char *close, char **ret_value,
                       Error *error)
{
    const char *end = start;
    while (*end && !after_prefix(end, close))
        end = next_byte(end);
    if (*end == '\0')
        return FAIL(error, STAGE_POLICY, "the quote is never closed; end the value with %s", close);
    if (!says_nothing(end + strlen(close)))
        return FAIL(error, STAGE_POLICY,
                    "'%s' follows the quoted value; write one '%s' a line, and # before a comment",
                    skip_blanks(end + strlen(close)), key);
    *ret_value = copy_prefix(start, (size_t)(end - start));
    return 0;
}

static int read_bare(const char *key, const char *start, char **ret_value, Error *error)
{
    const char *end = start;
    while (*end && *end != '#' && !after_blank(end))
        end = next_byte(end);
    if (*end == '#')
        return FAIL(error, STAGE_POLICY,
                    "the # in '%s' could start a comment; put a blank before it if it does, or "
                    "the value in double quotes",
                    start);
    if (!says_nothing(end))
        return FAIL(error, STAGE_POLICY,
                    "'%s' could be one value or several; put it in double quotes, or write one "
                    "'%s' a line, and # before a comment",
                    start, key);
    const bool is_escaped = end - start > 1 && end[-2] == '\\';
    if (strchr(",;\"", end[-1]) && !is_escaped)
        return FAIL(error, STAGE_POLICY,
                    "the value ends in '%c'; remove that, or write \\%c if it is part of the name",
                    end[-1], end[-1]);
    *ret_value = copy_prefix(start, (size_t)(end - start));
    return 0;
}

static int read_value(const char *key, const char *start, char **ret_value, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(quote_pairs); i++) {
        const char *const inside = after_prefix(start, quote_pairs[i].open);
        if (inside)
            return read_quoted(key, inside, quote_pairs[i].close, ret_value, error);
    }
    if (after_prefix(start, "[\"") || after_prefix(start, "['"))
        return FAIL(error, STAGE_POLICY, "a value cannot be a list; write one '%s' a line", key);
    return read_bare(key, start, ret_value, error);
}

int config_line_value(const char *key, const char *rest, char **ret_value, Error *error)
{
    const char *start = skip_blanks(rest);
    if (*start == '=')
        start = skip_blanks(start + 1);
    AUTO_FREE char *value = NULL;
    if (!says_nothing(start) && read_value(key, start, &value, error) < 0)
        return -1;
    if (value && !is_utf8(value))
        return FAIL(error, STAGE_POLICY,
                    "'%s' is not UTF-8; save the file as UTF-8, and write \\xNN for other bytes in "
                    "a name",
                    value);
    *ret_value = take_text(&value);
    return 0;
}

char *config_line_squeeze(const char *text)
{
    Buffer squeezed = {0};
    for (text = skip_blanks(text); *text;) {
        buffer_append_byte(&squeezed, *text++);
        const char *const next = skip_blanks(text);
        if (next != text && *next)
            buffer_append_byte(&squeezed, ' ');
        text = next;
    }
    return buffer_take(&squeezed);
}

bool config_line_is_heading(const char *line)
{
    return *skip_blanks(line) == '[';
}

static bool ends_heading(const char *text)
{
    text = skip_blanks(text);
    return *text == ']' && says_nothing(text + 1);
}

/* Returns NULL unless the heading ends after it. Brackets in a bare name must come in pairs. */
static char *read_test_glob(const char *start)
{
    for (size_t i = 0; i < COUNT_OF(quote_pairs); i++) {
        const char *const close = quote_pairs[i].close;
        const char *const inside = after_prefix(start, quote_pairs[i].open);
        for (const char *end = inside; end && (end = strstr(end, close)); end++)
            if (ends_heading(end + strlen(close)))
                return copy_prefix(inside, (size_t)(end - inside));
    }
    const char *end = start;
    for (size_t depth = 0; *end && (*end != ']' || depth > 0); end = next_byte(end))
        depth = depth + (*end == '[') - (*end == ']');
    return ends_heading(end) ? copy_prefix(start, (size_t)(end - start)) : NULL;
}

static const char *after_word(const char *text, const char *word)
{
    if (strncasecmp(text, word, strlen(word)) != 0)
        return NULL;
    text += strlen(word);
    return *text == ']' || after_blank(text) ? skip_blanks(text) : NULL;
}

int config_line_heading(const char *line, char **ret_tests, Error *error)
{
    const char *const start = skip_blanks(skip_blanks(line) + 1);
    const char *const after_all = after_word(start, "all");
    const char *const after_test = after_word(start, "test");
    *ret_tests = NULL;
    if (after_all && ends_heading(after_all))
        return 0;
    if (!after_test)
        return FAIL(error, STAGE_POLICY,
                    "'%s' is no section; write [test NAME] or [all] on a line of its own, or an "
                    "option, as in 'allow build/'",
                    skip_blanks(line));
    AUTO_FREE char *written = read_test_glob(after_test);
    if (!written)
        return FAIL(error, STAGE_POLICY,
                    "'%s' does not end at the ] that closes it; write [test NAME] on a line of its "
                    "own, with NAME in double quotes if its brackets do not pair up",
                    skip_blanks(line));
    AUTO_FREE char *tests = config_line_squeeze(written);
    if (*tests == '\0')
        return FAIL(error, STAGE_POLICY,
                    "the section names no test; write [test NAME], or [all] for all of the run");
    if (!is_utf8(tests))
        return FAIL(error, STAGE_POLICY, "'%s' is not UTF-8; save the file as UTF-8", tests);
    *ret_tests = take_text(&tests);
    return 0;
}
