#include "base/file.h"
#include "document.h"
#include "store/inventory.h"
#include "store/journal.h"
#include "store/log_run.h"
#include "store/path_variables.h"
#include "unit.h"

#include <jansson.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static StringList argv;
static StringList inherited;
static RunHead head;
static Journal open_one;
static Journal *const journal = &open_one;
static json_t *document;

static void open_journal(bool redacts)
{
    head = (RunHead){.identity = IDENTITY_CURRENT,
                     .argv = argv,
                     .root = "/absent/me/app",
                     .home = "/absent/me",
                     .exit.code = NOT_KNOWN};
    *journal = (Journal){NO_LOG, &head, &inherited, .redacts = redacts};
    ck_assert_int_eq(log_create_nameless(".", "audit", &journal->log), 0);
    journal_begin(journal);
}

static void set_up(void)
{
    list_add_split(&argv, "suite inherited-value later-value", " ");
    list_add_split(
        &inherited,
        "HOME=/absent/me WORK=/absent/me/work/ ALIAS=/absent/me/work PWD=/absent/me/work/a "
        "A_TOKEN=inherited-value",
        " ");

    open_journal(true);
}

static void tear_down(void)
{
    journal_free(journal);
    json_decref(document);
    list_free(&argv);
    list_free(&inherited);

    document = NULL;
}

static void load(Run *run)
{
    AUTO_CLOSE int fd = file_holding("");
    Error error;
    ck_assert_int_eq(inventory_write_file(run, fd, &error), 0);
    json_error_t fault;
    json_decref(document);
    document = json_load_file(descriptor_path(fd).text, JSON_REJECT_DUPLICATES, &fault);
    ck_assert_msg(document, "%s", fault.text);
}

static void finish(void)
{
    AUTO_RUN Run run = {0};
    Error error;
    head.exit.code = 3;
    ck_assert_int_eq(journal_finish(journal, &run, &error), 0);
    load(&run);
}

/* The log as it is in its file, after `edit` has had its way with the text. */
static void load_log(void (*edit)(char *text))
{
    AUTO_BUFFER Buffer text = {0};
    ck_assert_int_eq(read_file_at(AT_FDCWD, descriptor_path(journal->log.fd).text, 1 << 20, &text),
                     0);
    if (edit)
        edit(text.data);
    AUTO_CLOSE int fd = file_holding(text.data);
    AUTO_RUN Run run = {0};
    Error error;
    ck_assert_int_eq(log_open_run(fd, "the log", &run, &error), 0);
    load(&run);
}

/* `path` is keys and indexes, separated by dots. */
static void expect(const char *path, const char *json)
{
    AUTO_LIST StringList steps = {0};
    list_add_split(&steps, path, ".");
    const json_t *value = document;
    for (size_t i = 0; i < steps.count; i++)
        value = json_is_array(value) ? json_array_get(value, strtoul(steps.items[i], NULL, 10))
                                     : json_object_get(value, steps.items[i]);
    AUTO_FREE char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    ck_assert_pstr_eq(text, json);
}

static void add_write(const char *target, CommandId command, bool is_escape)
{
    journal_add_effect(journal, (EffectRecord){.op = OP_WRITE,
                                               .target = target,
                                               .command = command,
                                               .is_escape = is_escape,
                                               .outcome = OUTCOME_PERFORMED});
}

START_TEST(an_empty_run_is_clean)
{
    finish();
    expect("verdict", "\"clean\"");
    expect("exit", "{\"code\":3}");

    expect("shadow", "null");
    expect("sentinels", "[]");
}
END_TEST

START_TEST(a_note_changes_no_verdict)
{
    journal_add_note(journal, "so you know", NO_COMMAND);
    finish();
    expect("verdict", "\"clean\"");
    expect("notes.0.text", "\"so you know\"");
}
END_TEST

START_TEST(an_escape_outranks_a_gap)
{
    journal_add_gap(journal, GAP_UNKNOWN_CALL, "999", 1);
    journal_add_gap(journal, GAP_UNKNOWN_CALL, "999", 1);
    add_write("/absent/a", 1, true);
    finish();
    expect("verdict", "\"escaped\"");
    expect("gaps", "[{\"kind\":\"unknown-call\",\"detail\":\"999\",\"command\":1}]");
}
END_TEST

START_TEST(commands_keep_their_order_however_they_end)
{
    const CommandId first = journal_add_command(journal, (CommandRecord){.argv = argv}, &inherited);
    const CommandId second =
        journal_add_command(journal, (CommandRecord){.parent = first, .argv = argv}, &inherited);
    journal_add_command(journal,
                        (CommandRecord){.argv = argv, .outcome = COMMAND_FAILED, .error = "ENOENT"},
                        &inherited);
    journal_end_command(journal, second, SIGTERM);
    journal_end_command(journal, first, W_EXITCODE(1, 0));
    finish();
    expect("commands.0.parent", "null");
    expect("commands.0.exit", "{\"code\":1}");
    expect("commands.1.parent", "1");
    expect("commands.1.exit", "{\"signal\":15}");
    expect("commands.2.exit", "null");
    expect("commands.2.errno", "\"ENOENT\"");
}
END_TEST

START_TEST(counts_reach_effects_that_are_on_disk_already)
{
    for (int round = 0; round < 3; round++) {
        for (int i = round; i < 2000; i++) {
            AUTO_FREE char *target = format_text("/absent/%d", i);
            add_write(target, 1, false);
        }
    }
    add_write("/absent/0", 2, false);
    finish();
    expect("effects.0.count", "1");
    expect("effects.1.count", "2");
    expect("effects.1999.count", "3");
    expect("effects.1999.target", "\"/absent/1999\"");
    expect("effects.2000.command", "2");
    expect("effects.2001", NULL);
}
END_TEST

START_TEST(a_log_with_no_end_has_its_escapes_and_a_gap)
{
    add_write("/absent/a", 1, true);
    load_log(NULL);
    expect("verdict", "\"escaped\"");
    expect("exit", "null");
    expect("effects.0.target", "\"/absent/a\"");
    expect("gaps.0.kind", "\"cut-short\"");
}
END_TEST

static void change_a_byte(char *text)
{
    *strstr(text, "second") = 'S';
}

static void drop_a_line(char *text)
{
    char *const line = strstr(text, "escape\tseq=2");
    memmove(line, strchr(line, '\n') + 1, strlen(strchr(line, '\n')));
}

static void cut_in_a_line(char *text)
{
    *strstr(text, "second") = '\0';
}

static void (*const damages[])(char *text) = {change_a_byte, drop_a_line, cut_in_a_line};

START_TEST(a_damaged_log_is_never_clean)
{
    add_write("/absent/first", 1, false);
    add_write("/absent/second", 1, true);
    finish();
    load_log(damages[_i]);
    expect("verdict", "\"incomplete\"");
    expect("effects.0.target", "\"/absent/first\"");
    expect("effects.1", NULL);
    expect("gaps.0.kind", "\"cut-short\"");
}
END_TEST

START_TEST(bytes_that_are_not_utf8_are_kept_beside_the_text)
{
    add_write("/a\xff", 1, false);
    add_write("/\"\\\n\xc3\xa9", 1, false);
    finish();
    expect("effects.0.target", "\"/a\xef\xbf\xbd\"");
    expect("effects.0.target_base64", "\"L2H/\"");
    expect("effects.1.target", "\"/\\\"\\\\\\n\xc3\xa9\"");
    expect("effects.1.target_base64", NULL);
}
END_TEST

START_TEST(secrets_are_gone_from_every_spelling)
{
    AUTO_LIST StringList environment = {0};
    list_add(&environment, "B_SECRET=later-value");
    AUTO_LIST StringList words = {0};
    list_add_split(&words, "\xff later-value", " ");
    char name[] = "t[inherited-value]";
    const CommandRecord record = {.argv = words, .test.name = name};
    journal_add_command(journal, record, &environment);
    finish();
    expect("argv", "[\"suite\",\"[redacted]\",\"[redacted]\"]");
    expect("commands.0.argv_base64", "[\"/w==\",\"W3JlZGFjdGVkXQ==\"]");
    expect("commands.0.test", "\"t[[redacted]]\"");

    journal_free(journal);
    open_journal(false);
    journal_add_command(journal, record, &environment);
    finish();
    expect("commands.0.argv.1", "\"later-value\"");
}
END_TEST

START_TEST(from_env_names_the_longest_prefix)
{
    add_write("/absent/me/work/a/b", 1, true);
    add_write("/absent/me/workshop", 1, true);
    add_write("/absent/other", 1, true);
    finish();
    expect("effects.0.from_env", "[\"ALIAS\",\"WORK\"]");
    expect("effects.1.from_env", "[\"HOME\"]");
    expect("effects.2.from_env", "[]");
}
END_TEST

static const struct {
    const char *argument;
    bool mentions;
} mentions[] = {
    {"~", true},          {"echo >~/a", true},       {"$HOME/a", true},
    {"${HOME}", true},    {"--out=/home/me", true},  {"/home/me/apple", true},
    {"HEAD~1", false},    {"$HOMEPAGE", false},      {"/home/me/app/a", false},
    {"/home/meg", false}, {"/mnt/home/me/a", false}, {"a.c~", false},
};

START_TEST(sees_mentions_of_the_home)
{
    AUTO_LIST StringList words = {0};
    list_add(&words, mentions[_i].argument);
    ck_assert_int_eq(mentions_home(&words, "/home/me", "/home/me/app"), mentions[_i].mentions);
}
END_TEST

Suite *journal_suite(void)
{
    Suite *const suite = suite_create("journal");
    TCase *const tcase = tcase_create("journal");
    use_scratch_directory(tcase);
    tcase_add_checked_fixture(tcase, set_up, tear_down);
    tcase_add_test(tcase, an_empty_run_is_clean);
    tcase_add_test(tcase, a_note_changes_no_verdict);
    tcase_add_test(tcase, an_escape_outranks_a_gap);
    tcase_add_test(tcase, commands_keep_their_order_however_they_end);
    tcase_add_test(tcase, counts_reach_effects_that_are_on_disk_already);
    tcase_add_test(tcase, a_log_with_no_end_has_its_escapes_and_a_gap);
    tcase_add_loop_test(tcase, a_damaged_log_is_never_clean, 0, COUNT_OF(damages));
    tcase_add_test(tcase, bytes_that_are_not_utf8_are_kept_beside_the_text);
    tcase_add_test(tcase, secrets_are_gone_from_every_spelling);
    tcase_add_test(tcase, from_env_names_the_longest_prefix);
    tcase_add_loop_test(tcase, sees_mentions_of_the_home, 0, COUNT_OF(mentions));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(journal_suite)
