#include "store/redact.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

#define REDACTED "[redacted]"
#define BLANKS " \t"
#define QUOTES "'\""

enum {
    /* A shorter value would turn up in too much innocent text. */
    SHORTEST_SECRET = 8,
    LONGEST_WORD = 63,
};

typedef struct {
    char text[LONGEST_WORD + 1];
} Word;

/* Takes the next word, in lower case. Words end at punctuation and where a capital begins one. */
static bool take_word(const char **at, const char *end, Word *ret_word)
{
    while (*at < end && !isalpha((unsigned char)**at))
        ++*at;
    size_t length = 0;
    while (*at < end && isalpha((unsigned char)**at) && length < LONGEST_WORD) {
        if (length > 0 && isupper((unsigned char)**at) && islower((unsigned char)(*at)[-1]))
            break;
        ret_word->text[length++] = (char)tolower((unsigned char)*(*at)++);
    }
    ret_word->text[length] = '\0';
    return length > 0;
}

static bool is_secret_word(const char *word)
{
    static const char *const endings[] = {
        "token",  "secret",    "secrets",   "password",   "passwd",     "passphrase",
        "apikey", "accesskey", "secretkey", "privatekey", "credential", "credentials",
    };
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(word, endings[i]))
            return true;
    return same_text(word, "key");
}

bool is_secret_name(const char *name, size_t length)
{
    const char *const end = name + length;
    bool is_secret = false;
    Word word;
    for (size_t index = 0; take_word(&name, end, &word); index++) {
        if (index == 0 && same_text(word.text, "no"))
            return false;
        /* DB_PASS and MYSQL_PWD hold passwords. PWD and --pass-through do not. */
        if (is_secret_word(word.text) || (index > 0 && is_one_of(word.text, "pass pwd")))
            is_secret = true;
        else if (is_one_of(word.text, "file path dir stdin fd"))
            is_secret = false; /* TOKEN_FILE only says where the secret is */
    }
    return is_secret;
}

/* Each rule marks bytes of the original, so that no rule can hide a secret from another. */
typedef struct {
    const char *text;
    bool *is_secret;
    bool is_script; /* it may hold many words, and not just one NAME=VALUE */
} Marks;

static void learn_value(Redactor *redactor, const char *value)
{
    const Key key = {value, SHORTEST_SECRET};
    StringList *values = map_get(&redactor->values, key);
    if (!values) {
        values = NEW(StringList);
        map_put(&redactor->values, key, values);
    }
    if (!list_contains(values, value))
        list_add(values, value);
    redactor->is_first_byte[(unsigned char)value[0]] = true;
}

void redactor_learn(Redactor *redactor, const StringList *environment)
{
    for (size_t i = 0; i < environment->count; i++) {
        const char *const name = environment->items[i];
        const char *const equals = strchr(name, '=');
        if (equals && strnlen(equals + 1, SHORTEST_SECRET) == SHORTEST_SECRET &&
            is_secret_name(name, (size_t)(equals - name)))
            learn_value(redactor, equals + 1);
    }
}

static void mark(const Marks *marks, const char *start, size_t length)
{
    memset(marks->is_secret + (start - marks->text), true, length);
}

static void mark_known_values(const Marks *marks, const Redactor *redactor)
{
    const size_t length = strlen(marks->text);
    for (size_t offset = 0; offset + SHORTEST_SECRET <= length; offset++) {
        const char *const at = marks->text + offset;
        if (!redactor->is_first_byte[(unsigned char)*at])
            continue;
        const StringList *const values = map_get(&redactor->values, (Key){at, SHORTEST_SECRET});
        for (size_t i = 0; values && i < values->count; i++)
            if (after_prefix(at, values->items[i]))
                mark(marks, at, strlen(values->items[i]));
    }
}

static void mark_url_passwords(const Marks *marks)
{
    for (const char *at = strstr(marks->text, "://"); at; at = strstr(at, "://")) {
        at += strlen("://");
        const char *const host = memrchr(at, '@', strcspn(at, "/\n" BLANKS));
        const char *const colon = host ? memchr(at, ':', (size_t)(host - at)) : NULL;
        if (colon)
            mark(marks, colon + 1, (size_t)(host - colon - 1));
    }
}

/* The length of the text before the first of `ends` that has no backslash in front. */
static size_t span_until(const char *text, const char *ends)
{
    size_t length = 0;
    while (text[length] && !strchr(ends, text[length]))
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length;
}

/* Whether the quote at `at` ends a quotation that began before `word`. */
static bool closes_outer_quote(const Marks *marks, const char *word, const char *at)
{
    bool is_open = false;
    for (const char *before = marks->text; before < word; before++)
        is_open = is_open != (*before == *at);
    return is_open;
}

static const char *end_of_word(const Marks *marks, const char *word)
{
    for (const char *at = word;;) {
        at += span_until(at, BLANKS QUOTES "\n;&|");
        if (!*at || !strchr(QUOTES, *at) || (at > word && closes_outer_quote(marks, word, at)))
            return at;
        const char quote[] = {*at++, '\0'};
        at += span_until(at, quote);
        at += *at != '\0';
        if (strchr(",)]}", *at)) /* the end of a value in JSON or in code, or of the text */
            return at;
    }
}

/* Marks the shell word at `at`, less the quotes around it. Returns where it ends. */
static const char *mark_word(const Marks *marks, const char *at)
{
    at += after_prefix(at, "\\\"") != NULL;
    const char *const end = end_of_word(marks, at);
    const size_t length = (size_t)(end - at);
    if (length >= 2 && strchr(QUOTES, *at) && end[-1] == *at)
        mark(marks, at + 1, length - 2);
    else if (length > 0)
        mark(marks, at, length - same_text(end - 1, "]")); /* that closes a test's parameters */
    return end;
}

static const char *mark_header_value(const Marks *marks, const char *at)
{
    at += strspn(at, BLANKS);
    if (*at && strchr(QUOTES, *at))
        return mark_word(marks, at);
    const size_t length = strcspn(at, marks->is_script ? QUOTES "\r\n" : "\r\n");
    mark(marks, at, length);
    return at + length;
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_-.", text[length])))
        length++;
    return length;
}

static bool is_authorization(const char *name, size_t length)
{
    const size_t wanted = strlen("authorization");
    return length >= wanted && strncasecmp(name + length - wanted, "authorization", wanted) == 0;
}

static const char *mark_assignment(const Marks *marks, const char *name, const char *value)
{
    const bool begins_text = name == marks->text;
    if (begins_text && !marks->is_script) {
        mark(marks, value, strlen(value));
        return value + strlen(value);
    }
    /* In code, as in sorted(names, key=len), a bare `key` is hardly ever a secret. */
    if (after_prefix(name, "key=") && (begins_text || !strchr("?&", name[-1])))
        return value;
    return mark_word(marks, value);
}

/* Marks the value that follows a name, if it is a secret's. Returns where to go on. */
static const char *mark_named_value(const Marks *marks, const char *name, size_t length)
{
    const char *const end = name + length;
    const bool is_quoted = *end && strchr(QUOTES, *end);
    const char *const separator = end + is_quoted;
    const bool has_colon = separator[0] == ':' && separator[1] != ':';
    const bool has_equals = end[0] == '=' && end[1] != '=';
    if ((has_colon || has_equals) && is_authorization(name, length))
        return mark_header_value(marks, separator + 1);
    if (!is_secret_name(name, length))
        return end;
    if (has_equals)
        return mark_assignment(marks, name, end + 1);
    /* "password": "x" in JSON, or a header such as X-Api-Key, but not file.key:12. */
    if (has_colon && (is_quoted || (memchr(name, '-', length) && !memchr(name, '.', length))))
        return mark_header_value(marks, separator + 1);
    const char *const next = end + strspn(end, BLANKS);
    return name[0] == '-' && next > end && !after_prefix(next, "--") ? mark_word(marks, next) : end;
}

static char *apply_marks(const Marks *marks)
{
    Buffer out = {0};
    for (size_t i = 0; marks->text[i]; i++) {
        if (!marks->is_secret[i])
            buffer_append_byte(&out, marks->text[i]);
        else if (i == 0 || !marks->is_secret[i - 1])
            buffer_append_text(&out, REDACTED);
    }
    return buffer_take(&out);
}

static char *redact(const Redactor *redactor, const char *text, bool is_script)
{
    AUTO_FREE bool *is_secret = allocate_zeroed(strlen(text), sizeof(bool));
    const Marks marks = {text, is_secret, is_script};
    mark_known_values(&marks, redactor);
    mark_url_passwords(&marks);
    for (const char *at = text; *at;) {
        const size_t length = name_length(at);
        at = length > 0 ? mark_named_value(&marks, at, length) : at + 1;
    }
    return apply_marks(&marks);
}

char *redact_text(const Redactor *redactor, const char *text)
{
    return redact(redactor, text, true);
}

static bool is_secret_option(const char *argument)
{
    const size_t length = name_length(argument);
    return argument[0] == '-' && argument[length] == '\0' && is_secret_name(argument, length);
}

/* As in sh -c and bash -ec. */
static bool introduces_script(const char *argument)
{
    return argument[0] == '-' && argument[1] != '-' && ends_with(argument, "c");
}

void redact_arguments(const Redactor *redactor, const StringList *argv, StringList *redacted)
{
    for (size_t i = 0; i < argv->count; i++) {
        const char *const previous = i > 0 ? argv->items[i - 1] : "";
        const char *const argument = argv->items[i];
        if (is_secret_option(previous) && !after_prefix(argument, "--"))
            list_add(redacted, REDACTED);
        else
            list_add_owned(redacted, redact(redactor, argument, introduces_script(previous)));
    }
}

void redactor_free(Redactor *redactor)
{
    map_free(&redactor->values, list_destroy);
}
