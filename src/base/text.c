#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/param.h>

bool same_optional(const char *left, const char *right)
{
    return left && right ? same_text(left, right) : left == right;
}

const char *after_prefix(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && same_text(text + length - suffix_length, suffix);
}

bool is_one_of(const char *word, const char *words)
{
    const size_t length = strcspn(word, " ");
    for (const char *at = words; length > 0 && !word[length] && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

size_t utf8_decode(const char *text, uint32_t *ret_code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *const bytes = (const unsigned char *)text;
    *ret_code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    const size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t point = bytes[0] & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3fU);
    }
    if (point < smallest[length] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
        return 0;
    *ret_code_point = point;
    return length;
}

bool is_utf8(const char *text)
{
    uint32_t point = 0;
    for (size_t length = 0; *text; text += length) {
        length = (unsigned char)*text < 0x80 ? 1 : utf8_decode(text, &point);
        if (length == 0)
            return false;
    }
    return true;
}

static uint32_t unit_at(const unsigned char *bytes, Encoding encoding)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding.width; i++)
        unit = unit << 8 | bytes[encoding.is_big_endian ? i : encoding.width - 1 - i];
    return unit;
}

static void append_code_point(Buffer *out, uint32_t point)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned following = 0U + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    buffer_append_byte(out, (char)(leads[following] | point >> 6 * following));
    while (following-- > 0)
        buffer_append_byte(out, (char)(0x80 | (point >> 6 * following & 0x3f)));
}

bool append_as_utf8(Buffer *out, const void *units, size_t size, Encoding encoding)
{
    const unsigned char *const bytes = units;
    if (size % encoding.width != 0)
        return false;
    for (size_t at = 0; at < size; at += encoding.width) {
        uint32_t point = unit_at(bytes + at, encoding);
        if (encoding.width == 2 && (point & 0xfc00) == 0xd800 && at + 2 < size) {
            at += 2;
            const uint32_t low = unit_at(bytes + at, encoding);
            if ((low & 0xfc00) != 0xdc00)
                return false;
            point = 0x10000 + ((point & 0x3ff) << 10 | (low & 0x3ff));
        }
        if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
            return false;
        append_code_point(out, point);
    }
    return true;
}

/* Several CI systems obey "##[" or "##NAME[" even in the middle of a line. */
static bool starts_ci_command(const char *text)
{
    const char *const name = after_prefix(text, "##");
    return name && name[strspn(name, "abcdefghijklmnopqrstuvwxyz")] == '[';
}

/* The length of the character at `text` if it is safe to show, else 0. */
static size_t printable_length(const char *text)
{
    uint32_t point = 0;
    const size_t length = utf8_decode(text, &point);
    const bool is_control = point < 0x20 || (point >= 0x7f && point <= 0x9f);
    const bool moves_text =
        (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
    return is_control || moves_text || starts_ci_command(text) ? 0 : length;
}

/* `also` lists printable characters that get a backslash too. */
static void append_escaped(Buffer *out, const char *text, const char *also)
{
    while (*text) {
        const size_t length = printable_length(text);
        if (strchr(also, *text))
            buffer_append_byte(out, '\\');
        if (length > 0)
            buffer_append(out, text, length);
        else if (*text == '\n')
            buffer_append_text(out, "\\n");
        else if (*text == '\t')
            buffer_append_text(out, "\\t");
        else
            buffer_printf(out, "\\x%02x", (unsigned char)*text);
        text += MAX(length, 1);
    }
}

void append_printable(Buffer *out, const char *text)
{
    append_escaped(out, text, "");
}

int error_print(const Error *error)
{
    AUTO_BUFFER Buffer line = {0};
    append_printable(&line, error->message);
    fprintf(stderr, "unscathed: %s: %s\n", stage_name(error->stage), buffer_text(&line));
    return EXIT_OWN_ERROR;
}

void append_shell_word(Buffer *out, const char *word)
{
    bool is_plain = *word != '\0';
    for (const char *at = word; *at; at += printable_length(at)) {
        if (printable_length(at) == 0) {
            buffer_append_text(out, "$'");
            append_escaped(out, word, "\\'");
            buffer_append_byte(out, '\'');
            return;
        }
        const unsigned char byte = (unsigned char)*at;
        is_plain = is_plain && (byte >= 0x80 || isalnum(byte) || strchr("%+,-./:=@_", byte));
    }
    if (is_plain) {
        buffer_append_text(out, word);
    } else if (strchr(word, '\'') && !strpbrk(word, "\"$`\\!")) {
        buffer_printf(out, "\"%s\"", word);
    } else {
        buffer_append_byte(out, '\'');
        for (const char *at = word; *at; at++)
            buffer_append(out, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
        buffer_append_byte(out, '\'');
    }
}

void append_shell_words(Buffer *out, const StringList *words)
{
    for (size_t i = 0; i < words->count; i++) {
        if (i > 0)
            buffer_append_byte(out, ' ');
        append_shell_word(out, words->items[i]);
    }
}

enum {
    LONGEST_WORD = 40
};

/* Edits from one word to the other, where swapping two neighbours counts as one. */
static size_t edit_distance(const char *left, const char *right)
{
    const size_t rows = strnlen(left, LONGEST_WORD);
    const size_t columns = strnlen(right, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const bool differs =
                tolower((unsigned char)left[i - 1]) != tolower((unsigned char)right[j - 1]);
            const size_t gap = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = MIN(gap, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void suggestion_consider(Suggestion *suggestion, const char *candidate)
{
    size_t distance = edit_distance(suggestion->typed, candidate);
    if (distance > 2 && strlen(suggestion->typed) >= 3 &&
        after_prefix(candidate, suggestion->typed))
        distance = 2;
    const bool is_near = distance <= 2 && distance < strlen(candidate) - 1;
    if (is_near && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

bool matches_one_of(const char *word, const char *globs)
{
    AUTO_FREE char *copy = copy_text(globs);
    for (char *rest = copy, *glob; (glob = strsep(&rest, " "));)
        if (*glob && fnmatch(glob, word, 0) == 0)
            return true;
    return false;
}
