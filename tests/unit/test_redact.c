#include "base/text.h"
#include "model/records.h"
#include "store/redact.h"
#include "unit.h"

static const char *const secret_names[] = {
    "API_KEY", "GITHUB_TOKEN", "PGPASSWORD",   "MYSQL_PWD",    "AWS_SECRET_ACCESS_KEY",
    "--token", "-password",    "--client-key", "clientSecret", "npm_config__authToken",
    "--pass",  "--passwd",     "-storepass",   "--cookie",
};

static const char *const plain_names[] = {
    "KEYBOARD",         "--keep",        "MONKEY",     "PWD",
    "--max-tokens",     "--keyword",     "TOKEN_FILE", "TOKENIZERS",
    "--password-stdin", "--no-password", "--passes",   "",
    "--pass-through",   "--cookie-jar",  "bypass",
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
    {"x^--pass^abc^--pass=d^--passwd^e",
     "x^--pass^[redacted]^--pass=[redacted]^--passwd^[redacted]"},
    {"sh^-c^exec 'x' '--pass' 'a b' '--pass=c d' 'e'",
     "sh^-c^exec 'x' '--pass' '[redacted]' '--pass=[redacted]' 'e'"},
    {"x^https://abc@host/r.git^git+https://abc:@h",
     "x^https://[redacted]@host/r.git^git+https://[redacted]:@h"},
    {"x^https://abc:x-oauth-basic@h", "x^https://[redacted]:[redacted]@h"},
    {"x^db://0123456789abcdef@h", "x^db://[redacted]@h"},
    {"x^db://me:a/b@c@host/d@e^db://me:1a/b@h",
     "x^db://me:[redacted]@host/d@e^db://me:[redacted]@h"},
    {"x^Cookie: a=b; c=\"d\"^set-cookie:a=b", "x^Cookie: [redacted]^set-cookie:[redacted]"},
    {"sh^-c^x -H 'Cookie: a=\"b\"; c=d' y", "sh^-c^x -H 'Cookie: [redacted]' y"},
    {"x^password = \"a b\"^password = a b", "x^password = \"[redacted]\"^password = [redacted]"},
    {"x^f(token ='a', secret= 'b', c)", "x^f(token ='[redacted]', secret= '[redacted]', c)"},
    {"x^{\"token\" : \"a\"}^{'token'\t:'a'}",
     "x^{\"token\" : \"[redacted]\"}^{'token'\t:'[redacted]'}"},
    {"x^token := \"a\"^'token' => 'a'", "x^token := \"[redacted]\"^'token' => '[redacted]'"},
    {"x^env[\"TOKEN\"] = 'a'", "x^env[\"TOKEN\"] = '[redacted]'"},
    {"x^a: b\n  password: c\nd: e^{token: 'a'}",
     "x^a: b\n  password: [redacted]\nd: e^{token: '[redacted]'}"},
    {"x^ssh://git@host^db://me@host^https://host/a:b@c^http://[::1]/a@b^http://h?to=a@b", NULL},
    {"x^--pass-through^a^PASS: t^key: a^bad token: expired^token: is refused^token == a", NULL},
    {"sh^-c^TOKEN= make; echo /a/api-key: denied", NULL},
    {"x^--keep^a^KEYBOARD=us^short^us-international^http://host:80/a@b", NULL},
    {"x^--token^--verbose^server.key:12^test_authorization::a", NULL},
    {"python^-c^sorted(a, key=len)", NULL},
    {"x^--pass ^--token=^\\", NULL},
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
    AUTO_FREE char *again = redact_text(&(Redactor){0}, name);
    ck_assert_str_eq(again, name);
}
END_TEST

static const char *const paths[][2] = {
    {"/srv/made-up-value.log", "/srv/[redacted].log"},
    {"/home/made-up-value/made-up-value", "/home/made-up-value/[redacted]"},
    {"unix:/home/made-up-value/a-made-up-value", "unix:/home/made-up-value/a-[redacted]"},
    {"/home/made-up-value", "/home/made-up-value"},
    {"/srv/token=abc/x", "/srv/token=abc/x"},
    {"/srv/id_rsa", "/srv/id_rsa"},
};

START_TEST(redacts_the_paths_of_a_record)
{
    AUTO_LIST StringList environment = {0};
    list_add_split(&environment, "A_TOKEN=made-up-value SSH_KEY=/srv/id_rsa", " ");
    AUTO_REDACTOR Redactor redactor = {.anchors = {NULL, "/home/made-up-value"}};
    redactor_learn(&redactor, &environment);
    const char *const path = paths[_i][0];
    ChangeRecord change;
    record_copy(&change_schema, &(ChangeRecord){path, .after.target = path}, &change);
    redact_record(&redactor, &change_schema, &change);
    ck_assert_str_eq(change.path, paths[_i][1]);
    ck_assert_str_eq(change.after.target, paths[_i][1]);
    record_free(&change_schema, &change);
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
    tcase_add_loop_test(tcase, redacts_the_paths_of_a_record, 0, COUNT_OF(paths));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(redact_suite)
