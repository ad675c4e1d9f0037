#include "store/redact.h"

#include "base/pathname.h"
#include "base/text.h"
#include "model/effect.h"

#include <ctype.h>
#include <strings.h>

#define BLANKS " \t"
#define QUOTES "'\""
#define INNER_QUOTE "'\\''" /* a single quote, between single quotes */

enum {
    /* A shorter value would turn up in too much innocent text. */
    SHORTEST_SECRET = 8,
    SHORTEST_TOKEN = 16, /* as a URL's user */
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
        "token",     "secret",    "secrets",    "password",   "passwd",      "passphrase", "apikey",
        "accesskey", "secretkey", "privatekey", "credential", "credentials", "cookie",
    };
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(word, endings[i]))
            return true;
    return is_one_of(word, "key keypass storepass sshpass passin passout");
}

bool is_secret_name(const char *name, size_t length)
{
    const char *const end = name + length;
    bool is_secret = false;
    Word word;
    for (size_t index = 0; take_word(&name, end, &word); index++) {
        if (index == 0 && same_text(word.text, "no"))
            return false;
        /* --pass, DB_PASS and MYSQL_PWD hold passwords. PWD and --pass-through do not. */
        if (is_secret_word(word.text) || (index > 0 && is_one_of(word.text, "pass pwd")) ||
            (name == end && same_text(word.text, "pass")))
            is_secret = true;
        else if (is_one_of(word.text, "file path dir stdin fd jar through"))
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
    StringList *const values = map_get_or_add(&redactor->values, key, sizeof(StringList));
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

static void mark_known_values(const Marks *marks, const Redactor *redactor, size_t from)
{
    const size_t length = map_count(&redactor->values) > 0 ? strlen(marks->text) : 0;
    for (size_t offset = from; offset + SHORTEST_SECRET <= length; offset++) {
        const char *const at = marks->text + offset;
        if (!redactor->is_first_byte[(unsigned char)*at])
            continue;
        const StringList *const values = map_get(&redactor->values, (Key){at, SHORTEST_SECRET});
        for (size_t i = 0; values && i < values->count; i++)
            if (after_prefix(at, values->items[i]))
                mark(marks, at, strlen(values->items[i]));
    }
}

/* Returns the @ that ends a URL's user and password, or NULL. */
static const char *end_of_login(const char *user)
{
    const size_t length = strcspn(user, "/\n" BLANKS);
    const char *const end = memrchr(user, '@', length);
    const char *const colon = memchr(user, ':', length);
    if (end || !colon || *user == '[')
        return end;
    /* The slash is part of a password, unless it follows a port. */
    const size_t digits = strspn(colon + 1, "0123456789");
    if (colon[1] == '$' || (digits > 0 && strchr("/?#,)" QUOTES, colon[1 + digits])))
        return NULL;
    const char *const first = memchr(colon, '@', strcspn(colon, "\n" BLANKS));
    return first ? memrchr(first, '@', strcspn(first, "/\n" BLANKS)) : NULL;
}

static void mark_url_logins(const Marks *marks)
{
    for (const char *at = strstr(marks->text, "://"); at; at = strstr(at + 1, "://")) {
        const char *const user = at + strlen("://");
        const char *const end = end_of_login(user);
        if (!end)
            continue;
        const char *const colon = memchr(user, ':', (size_t)(end - user));
        if (colon)
            mark(marks, colon + 1, (size_t)(end - colon - 1));
        /* Over HTTP, a user that needs no password is a token. */
        const char *scheme = at;
        while (scheme > marks->text && isalpha((unsigned char)scheme[-1]))
            scheme--;
        const bool is_alone = !colon || colon + 1 == end || after_prefix(colon, ":x-oauth-basic@");
        const size_t length = (size_t)((colon ? colon : end) - user);
        if (strcspn(user, "?#," QUOTES) >= length &&
            (length >= SHORTEST_TOKEN || (is_alone && strncasecmp(scheme, "http", 4) == 0)))
            mark(marks, user, length);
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
    const char *const inner = after_prefix(at, INNER_QUOTE);
    const char *const inner_end = inner ? strstr(inner, INNER_QUOTE) : NULL;
    if (inner_end) {
        mark(marks, inner, (size_t)(inner_end - inner));
        return inner_end + strlen(INNER_QUOTE);
    }
    at += after_prefix(at, "\\\"") != NULL;
    const char *const end = end_of_word(marks, at);
    const size_t length = (size_t)(end - at);
    if (length >= 2 && strchr(QUOTES, *at) && end[-1] == *at)
        mark(marks, at + 1, length - 2);
    else if (length > 0)
        mark(marks, at, length - same_text(end - 1, "]")); /* that closes a test's parameters */
    return end;
}

/* The length of the quote at `at`, which may be escaped, or 0. */
static size_t quote_length(const char *at)
{
    return after_prefix(at, "\\\"") ? 2 : *at && strchr(QUOTES, *at);
}

/* It runs to the end of the line, or of the quotation that it stands in. */
static const char *mark_header_value(const Marks *marks, const char *value)
{
    if (quote_length(value))
        return mark_word(marks, value);
    char ends[sizeof "\r\n" QUOTES] = "\r\n";
    for (const char *quote = QUOTES; *quote; quote++)
        if (closes_outer_quote(marks, value, quote))
            ends[strlen(ends)] = *quote;
    const size_t length = span_until(value, ends);
    mark(marks, value, length);
    return value + length;
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_-.", text[length])))
        length++;
    return length;
}

static bool name_ends_with(const char *name, size_t length, const char *ending)
{
    const size_t wanted = strlen(ending);
    return length >= wanted && strncasecmp(name + length - wanted, ending, wanted) == 0;
}

/* In code and in prose, as in sorted(names, key=len) or "PASS: x", these are hardly ever secrets.
 */
static bool is_common_word(const char *name, size_t length)
{
    return (length == strlen("key") && after_prefix(name, "key")) ||
           (length == strlen("pass") && strncasecmp(name, "pass", length) == 0 &&
            name[length] == ':');
}

static const char *mark_assignment(const Marks *marks, const char *name, size_t length,
                                   const char *after)
{
    const char *const value = after + strspn(after, BLANKS);
    const bool is_tight = after == name + length + 1;
    const bool begins_text = name == marks->text;
    if (begins_text && !marks->is_script && (is_tight || !quote_length(value))) {
        mark(marks, value, strlen(value));
        return value + strlen(value);
    }
    if (is_common_word(name, length) && (begins_text || !strchr("?&", name[-1])))
        return after;
    if (is_tight && value > after && !quote_length(value)) /* TOKEN= make */
        return after;
    const bool is_quoted_option = name[0] == '-' && !begins_text && quote_length(name - 1);
    return is_quoted_option ? mark_header_value(marks, value) : mark_word(marks, value);
}

/* Tells "password: x" in YAML from prose: it is all of its line, or of its place in braces. */
static bool is_mapping(const Marks *marks, const char *name, const char *value)
{
    while (name > marks->text && strchr(BLANKS "-", name[-1]))
        name--;
    const char *end = value + strcspn(value, BLANKS QUOTES "\r\n,}");
    end += strspn(end, BLANKS);
    return (name == marks->text || strchr(QUOTES "\n{,", name[-1])) &&
           strchr(QUOTES "\r\n,}#", *end) && strchr(BLANKS, value[-1]);
}

/* Marks the value that follows a name, if it is a secret's. Returns where to go on. */
static const char *mark_named_value(const Marks *marks, const char *name, size_t length)
{
    const char *const end = name + length;
    const char *const closed = end + quote_length(end);
    const char *const index_end = closed + (closed > end && *closed == ']'); /* env["TOKEN"] */
    const char *const sign = index_end + strspn(index_end, BLANKS);
    if (!*sign || (name[0] != '-' && !strchr(":=", *sign)))
        return end;
    const bool is_header =
        name_ends_with(name, length, "authorization") || name_ends_with(name, length, "cookie");
    if (!is_header && !is_secret_name(name, length))
        return end;
    if (name[0] == '-' && sign > index_end && !(strchr(":=", *sign) && strchr(BLANKS, sign[1])))
        return after_prefix(sign + quote_length(sign), "--") ? end : mark_word(marks, sign);
    if (!strchr(":=", *sign) || sign[1] == *sign)
        return end;
    const bool is_long = after_prefix(sign, ":=") || after_prefix(sign, "=> ");
    const char *const after = sign + 1 + is_long;
    const char *const value = after + strspn(after, BLANKS);
    const bool is_assignment = *sign == '=' || is_long;
    if (is_assignment && !name_ends_with(name, length, "authorization"))
        return mark_assignment(marks, name, length, after);
    if (closed == end && name > marks->text && name[-1] == '/') /* a path in a message */
        return end;
    /* "password": "x" in JSON, or a header such as X-Api-Key, but not file.key:12. */
    if (is_header || closed > end || (memchr(name, '-', length) && !memchr(name, '.', length)))
        return mark_header_value(marks, value);
    const bool is_value = quote_length(value) || is_mapping(marks, name, value);
    return is_value && !is_common_word(name, length) ? mark_word(marks, value) : end;
}

static char *apply_marks(const Marks *marks)
{
    if (!memchr(marks->is_secret, true, strlen(marks->text)))
        return copy_text(marks->text);
    /* So that redacting a text again changes nothing. */
    for (const char *at = marks->text; (at = strstr(at, REDACTED)); at++)
        mark(marks, at, strlen(REDACTED));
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
    mark_known_values(&marks, redactor, 0);
    mark_url_logins(&marks);
    const bool may_have_named_value = strpbrk(text, "-:=");
    for (const char *at = text; may_have_named_value && *at;) {
        const size_t length = name_length(at);
        at = length > 0 ? mark_named_value(&marks, at, length) : at + 1;
    }
    return apply_marks(&marks);
}

char *redact_text(const Redactor *redactor, const char *text)
{
    return redact(redactor, text, true);
}

char *redact_path(const Redactor *redactor, const char *target)
{
    if (map_count(&redactor->values) == 0)
        return copy_text(target);
    AUTO_FREE bool *is_secret = allocate_zeroed(strlen(target), sizeof(bool));
    const Marks marks = {target, is_secret, false};
    /* A value that begins the path, as that of SSH_KEY may, only says where a secret is. */
    const char *const path = target_path(target);
    mark_known_values(&marks, redactor, path ? (size_t)(path - target) + 1 : 0);
    for (size_t i = 0; path && i < COUNT_OF(redactor->anchors); i++) {
        const char *const rest =
            redactor->anchors[i] ? path_below(path, redactor->anchors[i]) : NULL;
        if (rest)
            memset(is_secret, false, *rest ? (size_t)(rest - target) : strlen(target));
    }
    return apply_marks(&marks);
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

static void redact_field(const Redactor *redactor, const char *key, char **text)
{
    /* Readers depend on these, and a password may well be "unscathed". */
    if (!*text || is_one_of(key, "format id mode shadow started syscall errno sha256 state runner "
                                 "phase variable from_env"))
        return;
    replace_text(text, is_one_of(key, "test made_by detail text") ? redact_text(redactor, *text)
                                                                  : redact_path(redactor, *text));
}

/* NOLINTNEXTLINE(misc-no-recursion): schemas nest a few levels, and no input changes them */
void redact_record(const Redactor *redactor, const Schema *schema, void *record)
{
    for (const Field *field = schema->fields; field < schema->fields + schema->count; field++) {
        void *const address = field_address(field, record);
        StringList *const list = address;
        if (field->type == FIELD_TEXT) {
            redact_field(redactor, field->key, address);
        } else if (field->type == FIELD_TEXTS && is_one_of(field->key, "argv added")) {
            AUTO_LIST StringList plain = *list;
            *list = (StringList){0};
            redact_arguments(redactor, &plain, list);
        } else if (field->type == FIELD_TEXTS) {
            for (size_t i = 0; i < list->count; i++)
                redact_field(redactor, field->key, &list->items[i]);
        } else if (field->type == FIELD_RECORD) {
            redact_record(redactor, field->schema, address);
        } else if (field->type == FIELD_RECORDS) {
            const RecordArray array = field_array(field, record);
            for (size_t i = 0; i < array.count; i++)
                redact_record(redactor, field->schema, array.items + i * field->schema->size);
        }
    }
}

void redactor_free(Redactor *redactor)
{
    map_free(&redactor->values, list_destroy);
}
