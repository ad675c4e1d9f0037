#include "base/regex.h"

#include "base/memory.h"

#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

Regex *regex_compile(const char *pattern, Error *error)
{
    int code = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *const compiled =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                      PCRE2_MULTILINE | PCRE2_ALT_BSUX | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &code,
                      &offset, NULL);
    PCRE2_UCHAR message[256];
    if (!compiled && pcre2_get_error_message(code, message, sizeof message) != 0)
        error_describe(error, STAGE_USAGE, "%s, at byte %zu", message, offset);
    return (Regex *)compiled;
}

size_t regex_count(const Regex *regex, const char *text)
{
    pcre2_match_data *const match = allocated(pcre2_match_data_create(1, NULL));
    const size_t length = strlen(text);
    size_t count = 0;
    for (size_t at = 0; at <= length && pcre2_match((const pcre2_code *)regex, (PCRE2_SPTR)text,
                                                    length, at, 0, match, NULL) >= 0;
         count++) {
        const PCRE2_SIZE *const span = pcre2_get_ovector_pointer(match);
        at = span[1] > at && span[1] > span[0] ? span[1] : span[1] + 1;
    }
    pcre2_match_data_free(match);
    return count;
}

void regex_free(Regex *regex)
{
    if (regex) /* or PCRE2 would be loaded for nothing */
        pcre2_code_free((pcre2_code *)regex);
}
