#include "base/text.h"
#include "store/redact.h"
#include "unit.h"

static const char *const secret_names[] = {
    "API_KEY", "GITHUB_TOKEN", "PGPASSWORD",   "MYSQL_PWD",    "AWS_SECRET_ACCESS_KEY",
    "--token", "-password",    "--client-key", "clientSecret", "npm_config__authToken",
};

static const char *const plain_names[] = {
    "KEYBOARD",   "--keep",     "MONKEY",           "PWD",           "--max-tokens", "--keyword",
    "TOKEN_FILE", "TOKENIZERS", "--password-stdin", "--no-password", "--passes",     "",
};

START_TEST(knows_secret_names)
{
    ck_assert(is_secret_name(secret_names[_i], strlen(secret_names[_i])));
}
END_TEST

START_TEST(spares_plain_names)
{
    ck_assert(!is_secret_name(plain_names[_i], strlen(plain_names[_i])));
}
END_TEST

/* Arguments are separated by ^. With no `redacted`, they must stay as they are. */
static const struct {
    const char *argv;
    const char *redacted;
} cases[] = {
    {"x^--password=two words", "x^--password=[redacted]"},
    {"x^--token^abc^next", "x^--token^[redacted]^next"},
    {"env^API_KEY=a b^x", "env^API_KEY=[redacted]^x"},
    {"sh^-c^API_KEY=abc x --token def; y --password='g h' z",
     "sh^-c^API_KEY=[redacted] x --token [redacted]; y --password='[redacted]' z"},
    {"sh^-ec^x --secret \"a \\\" b\" c", "sh^-ec^x --secret \"[redacted]\" c"},
    {"sh^-c^x --password=ab'c d'e f", "sh^-c^x --password=[redacted] f"},
    {"sh^-c^x 'https://h/?key=abc' 'y'", "sh^-c^x 'https://h/?key=[redacted]' 'y'"},
    {"x^-H^Authorization: Bearer abc", "x^-H^Authorization: [redacted]"},
    {"sh^-c^x -H 'authorization: Basic abc' y", "sh^-c^x -H 'authorization: [redacted]' y"},
    {"x^X-Api-Key: abc", "x^X-Api-Key: [redacted]"},
    {"x^{\"password\": \"abc\", \"a\": 1}", "x^{\"password\": \"[redacted]\", \"a\": 1}"},
    {"x^db://me:p@ss@host:1/a@b", "x^db://me:[redacted]@host:1/a@b"},
    {"x^<made-up-value>^made-up-value-2", "x^<[redacted]>^[redacted]"},
    {"x^--keep^a^KEYBOARD=us^short^us-international^http://host:80/a@b", NULL},
    {"x^--token^--verbose^server.key:12^test_authorization::a", NULL},
    {"python^-c^sorted(a, key=len)", NULL},
    {"x^--token=^\\", NULL},
};

START_TEST(redacts_arguments)
{
    AUTO_LIST StringList environment = {0};
    list_add_split(&environment,
                   "A_TOKEN=made-up-value B_TOKEN=made-up-value-2 C_TOKEN=short "
                   "KEYBOARD=us-international BROKEN",
                   " ");
    Redactor redactor = {0};
    redactor_learn(&redactor, &environment);
    AUTO_LIST StringList argv = {0};
    list_add_split(&argv, cases[_i].argv, "^");
    AUTO_LIST StringList redacted = {0};
    redact_arguments(&redactor, &argv, &redacted);
    redactor_free(&redactor);

    AUTO_BUFFER Buffer joined = {0};
    for (size_t i = 0; i < redacted.count; i++)
        buffer_printf(&joined, "%s%s", i > 0 ? "^" : "", redacted.items[i]);
    ck_assert_str_eq(buffer_text(&joined),
                     cases[_i].redacted ? cases[_i].redacted : cases[_i].argv);
}
END_TEST

START_TEST(redacts_test_parameters)
{
    AUTO_FREE char *name = redact_text(&(Redactor){0}, "t.py::test_token[token=abc]");
    ck_assert_str_eq(name, "t.py::test_token[token=[redacted]]");
}
END_TEST

Suite *redact_suite(void)
{
    Suite *const suite = suite_create("redact");
    TCase *const tcase = tcase_create("redact");
    tcase_add_loop_test(tcase, knows_secret_names, 0, COUNT_OF(secret_names));
    tcase_add_loop_test(tcase, spares_plain_names, 0, COUNT_OF(plain_names));
    tcase_add_loop_test(tcase, redacts_arguments, 0, COUNT_OF(cases));
    tcase_add_test(tcase, redacts_test_parameters);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(redact_suite)
