#include "store/secret_name.h"

#include "base/text.h"

#include <ctype.h>

enum {
    LONGEST_WORD = 63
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
