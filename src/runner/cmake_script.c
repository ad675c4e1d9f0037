#include "runner/cmake_script.h"

#include "base/text.h"

#include <ctype.h>

/* Takes "[==[TEXT]==]", with any number of equals signs. Returns NULL if none starts here. */
static char *take_bracket(const char **at)
{
    const size_t signs = **at == '[' ? strspn(*at + 1, "=") : 0;
    if (**at != '[' || (*at)[signs + 1] != '[')
        return NULL;
    AUTO_FREE char *closer = format_text("]%.*s]", (int)signs, *at + 1);
    const char *start = *at + signs + 2;
    start += *start == '\n';
    const char *const end = strstr(start, closer);
    *at = end ? end + strlen(closer) : strchr(start, '\0');
    return copy_prefix(start, (size_t)((end ? end : *at) - start));
}

static void skip_blanks_and_comments(const char **at)
{
    for (*at += strspn(*at, " \t\r\n"); **at == '#'; *at += strspn(*at, " \t\r\n")) {
        ++*at;
        AUTO_FREE char *bracket = take_bracket(at);
        if (!bracket)
            *at += strcspn(*at, "\n");
    }
}

static void append_escaped(Buffer *text, char sign, bool is_quoted)
{
    static const char letters[] = "tnr";
    static const char meanings[] = "\t\n\r";
    const char *const letter = strchr(letters, sign);
    if (sign == ';' && is_quoted) /* it is for whoever splits the text as a list */
        buffer_append_byte(text, '\\');
    if (letter)
        buffer_append_byte(text, meanings[letter - letters]);
    else if (sign != '\n')
        buffer_append_byte(text, sign);
}

/* Takes the text before any of `ends`. */
static char *take_word(const char **at, const char *ends, bool *ret_has_variable)
{
    Buffer text = {0};
    for (; !strchr(ends, **at); ++*at) {
        if (**at == '\\' && (*at)[1]) {
            append_escaped(&text, *++*at, *ends == '"');
            continue;
        }
        *ret_has_variable |= after_prefix(*at, "${") || after_prefix(*at, "$ENV{");
        buffer_append_byte(&text, **at);
    }
    return buffer_take(&text);
}

static void take_argument(const char **at, CmakeCommand *command)
{
    bool has_variable = false;
    char *text = take_bracket(at);
    if (!text && **at == '"') {
        ++*at;
        text = take_word(at, "\"", &has_variable);
        *at += **at == '"';
    } else if (!text) {
        text = take_word(at, " \t\r\n();", &has_variable);
    }
    if (!has_variable && command->literal_count == command->arguments.count)
        command->literal_count++;
    list_add_owned(&command->arguments, text);
}

bool cmake_next_command(const char **text, CmakeCommand *ret_command)
{
    skip_blanks_and_comments(text);
    const size_t length = strcspn(*text, " \t\n(");
    const char *at = *text + length + strspn(*text + length, " \t");
    if (*at++ != '(')
        return false;
    *ret_command = (CmakeCommand){.name = copy_prefix(*text, length)};
    for (char *letter = ret_command->name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    for (size_t depth = 1; depth > 0 && *at;) {
        skip_blanks_and_comments(&at);
        depth += *at == '(';
        depth -= *at == ')';
        if (*at && strchr("();", *at))
            at++;
        else if (*at)
            take_argument(&at, ret_command);
    }
    *text = at;
    return true;
}

void cmake_command_free(CmakeCommand *command)
{
    free(command->name);
    list_free(&command->arguments);
}
