#include "analysis/name_form.h"

#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define TIME_SEPARATORS "-_.:T +"
#define UUID_FORM "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

enum {
    FEWEST_DIGITS = 7, /* Go and Java write a random number in decimal */
    SHORTEST_HEX_WORD = 8,
    SHORTEST_HEX_IN_WORD = 12,
    SECONDS_A_DAY = 24 * 60 * 60,
};

/* For each letter, those that commonly follow it in English or in the names of programs. */
static const char *const followers[] = {"bcdefghiklmnprstuvwxyz",
                                        "abeilorstuy",
                                        "acefhiklmorstuy",
                                        "abcdegijlmnorsuvwy",
                                        "abcdefghijklmnopqrstuvwxyz",
                                        "aefgilorstuy",
                                        "aeghilmnorsuyz",
                                        "abeilmnorstuwy",
                                        "abcdefgklmnopqrstuvxz",
                                        "aeiosu",
                                        "aeilnosy",
                                        "abcdefgiklmnopstuvyz",
                                        "abdeilmnopsuy",
                                        "abcdefghijklmnopqrstuvwy",
                                        "abcdefghiklmnoprstuvwxyz",
                                        "adeghikloprstuy",
                                        "lu",
                                        "abcdefghiklmnoprstuvwy",
                                        "abcefhiklmnopqstuvwy",
                                        "abcefhilmnoprstuwxyz",
                                        "abcdefgilmnoprstz",
                                        "aeiou",
                                        "adehilnors",
                                        "aceimpt",
                                        "abcdeilmnoprstw",
                                        "aeiloz"};

static bool is_common_pair(const char *at)
{
    return strchr(followers[tolower((unsigned char)at[0]) - 'a'], tolower((unsigned char)at[1])) !=
           NULL;
}

/* What tells against a chosen name in the step from the character at `at` to the next. */
static unsigned oddities_at(const char *word, const char *at)
{
    const unsigned char first = (unsigned char)at[0];
    const unsigned char second = (unsigned char)at[1];
    if (first == '_' || second == '_')
        return first == second;
    if (isdigit(first))
        return !isdigit(second);
    if (isdigit(second))
        return isalpha((unsigned char)at[2]) != 0;
    if (islower(first) && isupper(second)) /* camelCase goes on in lower case */
        return islower((unsigned char)at[2]) && islower((unsigned char)at[3]) ? 0 : 2;
    const bool ends_capitals =
        at > word && isupper((unsigned char)at[-1]) && isupper(first) && islower(second);
    return (unsigned)ends_capitals + !is_common_pair(at);
}

size_t count_oddities(const char *text, size_t length)
{
    AUTO_FREE char *word = copy_prefix(text, length);
    size_t count = 0;
    for (const char *at = word; at[0] && at[1]; at++)
        if ((isalnum((unsigned char)at[0]) || at[0] == '_') &&
            (isalnum((unsigned char)at[1]) || at[1] == '_'))
            count += oddities_at(word, at);
    return count;
}

static bool is_uuid(const char *text)
{
    for (const char *form = UUID_FORM; *form; form++, text++)
        if (*form == 'x' ? !isxdigit((unsigned char)*text) : *text != '-' && *text != '_')
            return false;
    return true;
}

static bool is_whole_word(const char *name, size_t start, size_t length)
{
    return (start == 0 || !isalnum((unsigned char)name[start - 1])) &&
           !isalnum((unsigned char)name[start + length]);
}

void mask_hashes(char *name)
{
    for (char *at = name; *at; at++)
        if (is_uuid(at))
            memset(at, MASKED, strlen(UUID_FORM));
    for (size_t at = 0, length = 0; name[at]; at += length ? length : 1) {
        length = strspn(name + at, HEX_DIGITS);
        const size_t shortest =
            is_whole_word(name, at, length) ? SHORTEST_HEX_WORD : SHORTEST_HEX_IN_WORD;
        if (length >= shortest && strspn(name + at, DIGITS) < length &&
            strcspn(name + at, DIGITS) < length)
            memset(name + at, MASKED, length);
    }
}

/* In any time zone, and in the usual orders. */
static bool holds_today(const char *digits, time_t now)
{
    for (time_t day = now - SECONDS_A_DAY; day <= now + SECONDS_A_DAY; day += SECONDS_A_DAY) {
        struct tm parts;
        char texts[3][16];
        gmtime_r(&day, &parts);
        strftime(texts[0], sizeof *texts, "%Y%m%d", &parts);
        strftime(texts[1], sizeof *texts, "%d%m%Y", &parts);
        strftime(texts[2], sizeof *texts, "%m%d%Y", &parts);
        if (strstr(digits, texts[0] + strlen("20")) || strstr(digits, texts[1]) ||
            strstr(digits, texts[2]))
            return true;
    }
    return false;
}

/* A date goes with all the numbers that are joined to it: the time, and perhaps a zone. */
void mask_times(char *name, time_t now)
{
    for (char *at = name; *(at += strcspn(at, DIGITS));) {
        AUTO_BUFFER Buffer digits = {0};
        char *const start = at;
        for (; isdigit((unsigned char)*at) ||
               (*at && strchr(TIME_SEPARATORS, *at) && isdigit((unsigned char)at[1]));
             at++)
            if (isdigit((unsigned char)*at))
                buffer_append_byte(&digits, *at);
        if (digits.length >= strlen("YYMMDD") && holds_today(buffer_text(&digits), now))
            memset(start, MASKED, (size_t)(at - start));
    }
}

/* One that is not today's was chosen, as for a fixture or a migration. */
static bool is_date(const char *digits, size_t length)
{
    AUTO_FREE char *day = copy_prefix(digits, strlen("YYYYMMDD"));
    struct tm parts;
    const char *const end = strptime(day, "%Y%m%d", &parts);
    return (length == strlen("YYYYMMDD") || length == strlen("YYYYMMDDhhmmss")) && end && !*end &&
           (after_prefix(day, "19") || after_prefix(day, "20"));
}

static bool is_pid(const char *digits, size_t length, bool stands_alone, const NameClues *clues)
{
    /* A short number is in a name for many other reasons. */
    if (digits[0] == '0' || length < (stands_alone ? 2 : 3))
        return false;
    for (size_t i = 0; i < COUNT_OF(clues->pids); i++)
        if (strtol(digits, NULL, 10) == clues->pids[i])
            return true;
    return false;
}

void mask_pids(char *name, const NameClues *clues)
{
    for (size_t at = 0, length = 0; name[at]; at += length ? length : 1) {
        length = strspn(name + at, DIGITS);
        if (is_pid(name + at, length, is_whole_word(name, at, length), clues))
            memset(name + at, MASKED, length);
    }
}

const char *find_host_name(const char *name, size_t *ret_length)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const size_t lengths[] = {strlen(host), strcspn(host, ".")};
    for (size_t i = 0; i < COUNT_OF(lengths) && lengths[i] > 0; i++) {
        *ret_length = lengths[i];
        for (const char *at = name; *at; at++)
            if (strncmp(at, host, lengths[i]) == 0 &&
                is_whole_word(name, (size_t)(at - name), lengths[i]))
                return at;
    }
    return NULL;
}

/* A host may be called "test" or "dev", so its name counts only beside another such part. */
static void mask_host_name(char *name, size_t start, size_t length)
{
    const char *const end = name + start + length;
    const bool is_beside = (start >= 2 && name[start - 2] == MASKED) || (*end && end[1] == MASKED);
    if (is_beside)
        memset(name + start, MASKED, length);
}

void mask_formed_parts(char *name, const NameClues *clues)
{
    size_t host_length = 0;
    const char *const host = find_host_name(name, &host_length);
    mask_hashes(name);
    mask_times(name, clues->now);
    for (size_t at = 0, length = 0; name[at]; at += length ? length : 1) {
        char *const digits = name + at;
        length = strspn(digits, DIGITS);
        if (length >= FEWEST_DIGITS && !is_date(digits, length) &&
            strtoull(digits, NULL, 10) != getuid())
            memset(digits, MASKED, length);
    }
    mask_pids(name, clues);
    if (host)
        mask_host_name(name, (size_t)(host - name), host_length);
}

char *pattern_of_masked(const char *name)
{
    Buffer pattern = {0};
    for (const char *at = strchr(name, MASKED) ? name : ""; *at; at++) {
        const size_t joint = strspn(at + 1, "-_.");
        if (*at != MASKED)
            buffer_append_byte(&pattern, *at);
        else if (at[1 + joint] == MASKED)
            at += joint;
        else
            buffer_append_byte(&pattern, '*');
    }
    return pattern.data;
}

void append_glob_literal(Buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("*?[]\\", text[i]))
            buffer_append_byte(out, '\\');
        buffer_append_byte(out, text[i]);
    }
}

void append_glob_of_form(Buffer *out, const char *part, size_t length)
{
    enum {
        LONGEST_DRAWN = 9, /* a longer word may be a number in base 36, whose length varies */
        LENGTH_SPREAD = 3
    };
    const bool has_uuid_form = length == strlen(UUID_FORM) && is_uuid(part);
    if (!has_uuid_form && isdigit((unsigned char)*part) &&
        strspn(part, DIGITS TIME_SEPARATORS) >= length) {
        buffer_append_text(out, "[0-9]*");
        return;
    }
    const bool is_fixed =
        has_uuid_form || length <= LONGEST_DRAWN || strspn(part, HEX_DIGITS) >= length;
    for (size_t i = 0; i < (is_fixed ? length : length - LENGTH_SPREAD); i++)
        buffer_append(out, has_uuid_form && UUID_FORM[i] == '-' ? part + i : "?", 1);
    buffer_append_text(out, is_fixed ? "" : "*");
}

bool has_fixed_stem(const char *pattern)
{
    const char *const extension = strrchr(pattern, '.');
    const bool is_fixed = extension && !strchr(extension, '*');
    for (const char *at = pattern; *at && !(is_fixed && at == extension); at++)
        if (isalnum((unsigned char)*at))
            return true;
    return false;
}
