/*
 * cp and "mkdir -m 700" make plain names just as mkstemp and mkdtemp make theirs, and a random
 * name can read like a word. So the surer the maker, the less the name has to look random.
 */
#include "run/generated_name.h"

#include "base/memory.h"
#include "base/pathname.h"
#include "base/text.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>

#define WORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define PYTHON_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

enum {
    C_LETTERS = 6,
    PYTHON_LETTERS = 8,
    FEWEST_DIGITS = 7, /* Go and Java write a random number in decimal */
};

/* How many oddities a word needs. */
typedef enum {
    MAKER_CERTAIN,
    MAKER_LIKELY,
    MAKER_POSSIBLE,
    MAKER_UNKNOWN,
} MakerEvidence;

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

static unsigned count_oddities(const char *word)
{
    unsigned count = 0;
    for (const char *at = word; at[0] && at[1]; at++)
        count += oddities_at(word, at);
    return count;
}

static bool is_in_c_library(const Frame *frame)
{
    const char *const name = frame->module ? path_base(frame->module) : "";
    return after_prefix(name, "libc.so") || after_prefix(name, "libc-") ||
           after_prefix(name, "ld-musl");
}

/* The function that draws the letters has no public symbol, but nothing else there calls these. */
static bool is_made_by_c_library(const Stack *stack)
{
    for (size_t i = 0; i + 2 < stack->count; i++) {
        const Frame *const frame = &stack->frames[i];
        const char *const name =
            frame->function ? frame->function + strspn(frame->function, "_") : "";
        if (is_one_of(name, "gen_tempname try_tempname_len mkdtemp mkostemps"))
            return true;
        if (is_one_of(name, "open open64 libc_open libc_open64 mkdir"))
            return is_in_c_library(&frame[1]) && !same_optional(frame[1].function, "shm_open") &&
                   !(frame[2].function && strstr(frame[2].function, "libc_start"));
    }
    return false;
}

static bool is_run_by(const NameMaking *making, const char *program)
{
    const StringList *const argv = making->argv;
    return argv->count > 0 && after_prefix(path_base(argv->items[0]), program);
}

static bool is_opened_as_by_mkstemp(const NameMaking *making)
{
    return (making->open_flags & O_ACCMODE) == O_RDWR &&
           (making->mode & ACCESSPERMS) == (S_IRUSR | S_IWUSR);
}

/* `word` is a copy of the part of `name` that begins at `start`. */
static bool is_generated(const char *name, size_t start, const char *word, const NameMaking *making)
{
    const size_t length = strlen(word);
    const bool is_directory = making->open_flags == 0;
    const bool is_like_mkstemp = is_opened_as_by_mkstemp(making);
    const char *const tail = word + length - MIN(length, PYTHON_LETTERS);
    const bool is_like_python =
        strspn(tail, PYTHON_CHARACTERS) == PYTHON_LETTERS &&
        (is_directory ? is_run_by(making, "py")
                      : is_like_mkstemp && (making->open_flags & O_NOFOLLOW));
    const bool follows_prefix = tail == word ? start > 1 : tail[-1] == '_';
    const char *const after_tmp = after_prefix(word, "tmp");

    if (after_tmp &&
        (strlen(after_tmp) == PYTHON_LETTERS ||
         (name[0] == '.' && strlen(after_tmp) == C_LETTERS)) &&
        (is_directory || is_like_mkstemp))
        return true;
    if (is_like_python &&
        (!is_directory || count_oddities(tail) >= (follows_prefix ? MAKER_LIKELY : MAKER_POSSIBLE)))
        return true;
    if (strspn(word + length - MIN(length, FEWEST_DIGITS), "0123456789") == FEWEST_DIGITS)
        return true;

    MakerEvidence evidence = strcasestr(name, "tmp") ? MAKER_POSSIBLE : MAKER_UNKNOWN;
    if (is_run_by(making, "mktemp") ||
        ((is_directory || is_like_mkstemp) && is_made_by_c_library(making->stack)))
        evidence = MAKER_CERTAIN;
    else if (is_like_mkstemp)
        evidence = MAKER_POSSIBLE;
    return count_oddities(word) >= evidence;
}

/* What the user typed was not generated. */
static bool is_typed(const char *word, const StringList *argv)
{
    for (size_t i = 0; i < argv->count; i++)
        if (strstr(argv->items[i], word))
            return true;
    return false;
}

char *generated_name_pattern(const char *name, const NameMaking *making)
{
    char *pattern = NULL;
    unsigned most_oddities = 0;
    for (size_t start = 0; name[start];) {
        const size_t length = strspn(name + start, WORD_CHARACTERS);
        AUTO_FREE char *word = copy_prefix(name + start, length);
        /* Of several, the last is taken, unless it is a plain extension behind a random one. */
        if (length >= C_LETTERS && !is_typed(word, making->run_argv) &&
            is_generated(name, start, word, making) &&
            (count_oddities(word) > 0 || most_oddities < MAKER_UNKNOWN)) {
            const size_t fixed = after_prefix(word, "tmp") && length >= strlen("tmp") + C_LETTERS
                                     ? strlen("tmp")
                                     : 0;
            replace_text(&pattern,
                         format_text("%.*s*%s", (int)(start + fixed), name, name + start + length));
            most_oddities = count_oddities(word);
        }
        start += MAX(length, 1);
    }
    return pattern;
}
