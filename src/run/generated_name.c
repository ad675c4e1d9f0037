/*
 * cp and "mkdir -m 700" make plain names just as mkstemp and mkdtemp make theirs, and a random
 * name can read like a word. So the maker is asked where it can be, and else looks decide.
 */
#include "run/generated_name.h"

#include "base/memory.h"
#include "base/pathname.h"
#include "base/text.h"
#include "tracee/memory.h"
#include "tracee/proc.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define C_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" LOWER_CASE DIGITS

enum {
    C_LETTERS = 6,
    PYTHON_LETTERS = 8,
    LARGEST_HEAP = 1 << 30, /* a larger mapping is only reserved, as by a sanitizer */
};

/* The generated part of a name, if it has a length. */
typedef struct {
    size_t start;
    size_t length;
} Span;

static size_t oddities_in(const char *name, Span span)
{
    return count_oddities(name + span.start, span.length);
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

static bool is_opened_as_by_mkstemp(const NameMaking *making)
{
    return (making->open_flags & O_ACCMODE) == O_RDWR &&
           (making->mode & ACCESSPERMS) == (S_IRUSR | S_IWUSR);
}

/* mktemp's template is among its arguments. */
static Span find_by_template(const char *name, const StringList *argv)
{
    for (size_t i = 1; i < argv->count; i++) {
        const char *const template = path_base(argv->items[i]);
        Span span = {0};
        for (const char *at = template; (at = strstr(at, "XXX")); at += span.length)
            span = (Span){(size_t)(at - template), strspn(at, "X")};
        if (span.length && strlen(name) >= strlen(template) &&
            strncmp(name, template, span.start) == 0)
            return span;
    }
    return after_prefix(name, "tmp.")
               ? (Span){strlen("tmp."), strspn(name + strlen("tmp."), C_CHARACTERS)}
               : (Span){0};
}

/*
 * While Python's tempfile makes a name, the letters that it drew are a string of their own. Unlike
 * a literal, that has no hash yet. From its length on, a string is: the length, the hash or -1,
 * flags, before Python 3.12 a null pointer, and the text.
 */
static void search_python_heap(const char *name, pid_t tid, uint64_t at, uint64_t end, Span *best)
{
    enum {
        OVERLAP = 5
    };
    uint64_t words[8192];
    for (; at < end; at += sizeof words - OVERLAP * sizeof *words) {
        const size_t count = MIN(end - at, sizeof words) / sizeof *words;
        if (memory_read(tid, at, words, count * sizeof *words) < 0)
            return;
        for (size_t i = 0; i + OVERLAP <= count; i++) {
            if (words[i] != PYTHON_LETTERS || words[i + 1] != UINT64_MAX)
                continue;
            const char *const found =
                memmem(name, strlen(name), &words[i + (words[i + 3] ? 3 : 4)], PYTHON_LETTERS);
            if (!found || strspn(found, LOWER_CASE DIGITS "_") < PYTHON_LETTERS)
                continue;
            const Span span = {(size_t)(found - name), PYTHON_LETTERS};
            const size_t oddities = oddities_in(name, span);
            /* With no prefix, it may as well be a plain name that the program has read somewhere.
             */
            if (best->length ? oddities > oddities_in(name, *best) : oddities > 0 || found > name)
                *best = span;
        }
    }
}

static Span find_in_python(const char *name, pid_t tid)
{
    AUTO_BUFFER Buffer maps = {0};
    AUTO_LIST StringList lines = {0};
    Span best = {0};
    proc_read(tid, "maps", &maps);
    list_add_split(&lines, buffer_text(&maps), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *rest = NULL;
        const uint64_t start = strtoull(lines.items[i], &rest, 16);
        const uint64_t end = strtoull(rest + 1, &rest, 16);
        if (after_prefix(rest, " rw-p 00000000 00:00 0 ") && end - start <= LARGEST_HEAP)
            search_python_heap(name, tid, start, end, &best);
    }
    return best;
}

/* What the user typed was not generated. */
static bool is_typed(const char *word, const StringList *argv)
{
    for (size_t i = 0; i < argv->count; i++)
        if (strstr(argv->items[i], word))
            return true;
    return false;
}

typedef enum {
    MAKER_C_LIBRARY,
    MAKER_LIKE_TEMPFILE,
    MAKER_LIKE_MKSTEMP,
    MAKER_OTHER,
} Maker;

static Span find_in_word(const char *name, Span all, Maker maker, const NameMaking *making)
{
    AUTO_FREE char *word = copy_prefix(name + all.start, all.length);
    const size_t end = all.start + all.length;
    if (all.length < C_LETTERS || is_typed(word, making->run_argv))
        return (Span){0};
    if (maker == MAKER_C_LIBRARY)
        return (Span){end - C_LETTERS, C_LETTERS};

    const bool is_hex = strspn(word, DIGITS "abcdef") == all.length;

    const size_t fixed =
        after_prefix(word, "tmp") && all.length >= strlen("tmp") + C_LETTERS ? strlen("tmp") : 0;
    const Span span = {all.start + fixed, all.length - fixed};
    /* These are how Python and Rust name theirs unless told otherwise. */
    if (fixed && (span.length == PYTHON_LETTERS || (name[0] == '.' && span.length == C_LETTERS)) &&
        (making->open_flags == 0 || is_opened_as_by_mkstemp(making)))
        return span;
    /* A longer name has more room for oddities that somebody chose, as in OAuth2Tokens. */
    size_t needed = is_hex ? 3 : MAX(3, MIN(5, (all.length + 2) / 3));
    if (maker != MAKER_OTHER || strcasestr(name, "tmp"))
        needed = maker == MAKER_LIKE_TEMPFILE ? 0 : 2;
    return oddities_in(name, all) >= needed ? span : (Span){0};
}

static Span find_by_words(const char *name, Maker maker, const NameMaking *making)
{
    Span best = {0};
    for (size_t start = 0; name[start];) {
        const size_t length =
            strspn(name + start, maker == MAKER_C_LIBRARY ? C_CHARACTERS : C_CHARACTERS "_");
        const Span span = find_in_word(name, (Span){start, length}, maker, making);
        /* Of several, the last is taken, unless it is a plain suffix behind a random one. */
        if (span.length && oddities_in(name, span) >= MIN(2, oddities_in(name, best)))
            best = span;
        start += MAX(length, 1);
    }
    return best;
}

static Span find_generated(const char *name, const NameMaking *making)
{
    const char *const program = making->exe ? path_base(making->exe) : "";
    const bool is_directory = making->open_flags == 0;
    const bool is_like_mkstemp = is_opened_as_by_mkstemp(making);
    if (!making->is_exclusive)
        return find_by_words(name, MAKER_OTHER, making);
    if ((is_directory || is_like_mkstemp) && is_made_by_c_library(making->stack))
        return find_by_words(name, MAKER_C_LIBRARY, making);
    if (!after_prefix(program, "python"))
        return find_by_words(name, is_like_mkstemp ? MAKER_LIKE_MKSTEMP : MAKER_OTHER, making);
    const bool is_like_tempfile = is_like_mkstemp && (making->open_flags & O_NOFOLLOW);
    if (!making->tid || !(is_directory || is_like_tempfile))
        return find_by_words(name, is_like_tempfile ? MAKER_LIKE_TEMPFILE : MAKER_OTHER, making);
    const Span by_words = find_by_words(name, MAKER_OTHER, making);
    const bool is_default = by_words.start == strlen("tmp") && by_words.length == PYTHON_LETTERS &&
                            after_prefix(name, "tmp");
    const Span drawn = is_default ? by_words : find_in_python(name, making->tid);
    return drawn.length ? drawn : by_words;
}

/* By chance, some of the letters that a library drew can be a long number or a pid. */
static Span find_partly_masked_letters(const char *name, const char *masked,
                                       const NameMaking *making)
{
    const bool is_python = making->exe && after_prefix(path_base(making->exe), "python");
    const bool draws_as_c = after_prefix(name, ".tmp") || is_made_by_c_library(making->stack);
    if (!making->is_exclusive || same_text(name, masked) || (!is_python && !draws_as_c))
        return (Span){0};
    const Span span = find_generated(name, making);
    size_t masked_count = 0;
    for (size_t i = 0; i < span.length; i++)
        masked_count += masked[span.start + i] == MASKED;
    const bool is_drawn = span.length == (draws_as_c ? C_LETTERS : PYTHON_LETTERS);
    return is_drawn && masked_count > 0 && masked_count < span.length ? span : (Span){0};
}

/* Ruby's Tempfile and Dir.mktmpdir join the date, the pid and a random number in base 36. */
static void mask_ruby_numbers(const char *name, char *masked, const NameMaking *making)
{
    if (!making->exe || !after_prefix(path_base(making->exe), "ruby"))
        return;
    for (const char *at = name; *(at += strcspn(at, DIGITS));) {
        const size_t date = strspn(at, DIGITS);
        at += date;
        const size_t pid = date >= strlen("YYYYMMDD") && *at == '-' ? strspn(at + 1, DIGITS) : 0;
        if (pid > 0 && at[1 + pid] == '-' &&
            (making->is_exclusive || strtol(at + 1, NULL, 10) == making->clues.pids[1]))
            memset(masked + (at + 1 - name), MASKED,
                   pid + 1 + strspn(at + pid + 2, LOWER_CASE DIGITS));
    }
}

char *mask_generated_parts(const char *name, const NameMaking *making)
{
    const char *const start = making->known ? making->known : name;
    char *masked = copy_text(start);
    mask_ruby_numbers(name, masked, making);
    if (!is_typed(name, making->run_argv))
        mask_formed_parts(masked, &making->clues);
    const Span drawn = find_partly_masked_letters(name, masked, making);
    if (drawn.length > 0) {
        replace_text(&masked, copy_text(start));
        memset(masked + drawn.start, MASKED, drawn.length);
        mask_formed_parts(masked, &making->clues);
        return masked;
    }
    const bool is_mktemp = making->is_exclusive && making->argv->count > 0 &&
                           same_text(path_base(making->argv->items[0]), "mktemp");
    const Span span =
        is_mktemp ? find_by_template(name, making->argv) : find_generated(masked, making);
    memset(masked + span.start, MASKED, span.length);
    return masked;
}

char *declared_name_pattern(const char *name, const char *glob, const StringList *run_argv)
{
    AUTO_BUFFER Buffer masked = {0};
    for (const char *at = glob; *at; at++) {
        const char *const end_of_class = *at == '[' ? strchr(at + 1, ']') : NULL;
        const bool is_wild = end_of_class || *at == '*' || *at == '?';
        at = end_of_class ? end_of_class : at + (*at == '\\' && at[1]);
        buffer_append_byte(&masked, (char)(is_wild ? MASKED : *at));
    }
    AUTO_FREE char *pattern = pattern_of_masked(buffer_text(&masked));
    /* ????????.json also matches settings.json. */
    const bool is_plain = pattern && !has_fixed_stem(pattern) && !strpbrk(name, DIGITS) &&
                          count_oddities(name, strlen(name)) == 0;
    return is_plain || is_typed(name, run_argv) ? NULL : take_text(&pattern);
}
