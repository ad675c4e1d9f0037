#include "manual/mdoc.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

enum {
    LINE_WIDTH = 56 /* leaves room for escapes in mandoc's 80 */
};

void mdoc_literal(const char *line)
{
    if (line[0] == '.')
        fputs("\\&", stdout);
    for (const char *at = line; *at; at++) {
        static const char special[] = "\\-'~";
        static const char *const spelled[] = {"\\e", "\\-", "\\(aq", "\\(ti"};
        const char *const found = strchr(special, *at);
        if (found)
            fputs(spelled[found - special], stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

void mdoc_prose(const char *text)
{
    AUTO_LIST StringList words = {0};
    AUTO_BUFFER Buffer line = {0};
    list_add_split(&words, text, " \n");
    for (size_t i = 0; i < words.count; i++) {
        buffer_printf(&line, "%s%s", line.length > 0 ? " " : "", words.items[i]);
        if (i + 1 == words.count || ends_with(words.items[i], ".") ||
            line.length + strlen(words.items[i + 1]) > LINE_WIDTH) {
            mdoc_literal(buffer_text(&line));
            buffer_truncate(&line, 0);
        }
    }
}

void mdoc_phrase(const char *phrase)
{
    AUTO_FREE char *sentence = format_text("%c%s.", toupper((unsigned char)*phrase), phrase + 1);
    mdoc_prose(sentence);
}

void mdoc_paragraphs(const char *text)
{
    AUTO_BUFFER Buffer prose = {0};
    bool is_in_display = false;
    for (const char *at = text; *at; at += strcspn(at, "\n") + 1) {
        AUTO_FREE char *line = copy_prefix(at, strcspn(at, "\n"));
        const bool is_indented = line[0] == ' ';
        if (is_indented || !*line) {
            mdoc_prose(buffer_text(&prose));
            buffer_truncate(&prose, 0);
        }
        if (is_indented != is_in_display)
            puts(is_indented ? ".Bd -literal" : ".Ed");
        is_in_display = is_indented;
        if (is_indented)
            mdoc_literal(line);
        else if (!*line)
            puts(".Pp");
        else
            buffer_printf(&prose, "%s\n", line);
    }
    mdoc_prose(buffer_text(&prose));
    if (is_in_display)
        puts(".Ed");
}
