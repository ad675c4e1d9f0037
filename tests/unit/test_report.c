#include "base/file.h"
#include "base/text.h"
#include "document.h"
#include "report/report.h"
#include "unit.h"

static const ReportOptions at_the_end = {.ends_a_run = true};

static char *render(const char *format, const char *inventory, ReportOptions options)
{
    AUTO_CLOSE int fd = file_holding(inventory);
    char *text = NULL;
    size_t size = 0;
    FILE *const out = open_memstream(&text, &size);
    Error error;
    ReportFormat chosen;
    ck_assert_int_eq(report_format_named(format, &chosen, &error), 0);
    const int result = report_write(chosen, descriptor_path(fd).text, &options, out, &error);
    fclose(out);
    ck_assert_msg(result == 0, "%s", error.message);
    return text;
}

static char *report(const char *members, ReportOptions options)
{
    AUTO_FREE char *inventory = inventory_with(members);
    return render("text", inventory, options);
}

/* Adds a blocked escape by command 2. `more` is further members, each after a comma. */
static void add(Buffer *effects, const char *op, const char *target, const char *more)
{
    buffer_printf(effects,
                  "%s{`op`: `%s`, `target`: `%s`, `escape`: true, `outcome`: `blocked`,"
                  "`command`: 2%s}",
                  effects->length > 0 ? "," : "", op, target, more);
}

static void add_many(Buffer *effects, const char *op, const char *prefix, int count)
{
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *target = format_text("%s%d", prefix, i);
        add(effects, op, target, "");
    }
}

static char *report_on(const Buffer *effects, ReportOptions options)
{
    AUTO_FREE char *members =
        format_text("`verdict`: `escaped`, `effects`: [%s]", buffer_text(effects));
    return report(members, options);
}

START_TEST(says_what_who_and_how_to_accept)
{
    AUTO_BUFFER Buffer effects = {0};
    add(&effects, "mkdir", "/srv/team/.state", ", `from_env`: [`WORKSPACE`], `command`: 1");
    add(&effects, "chmod", "/home/me/.app/config.toml", ", `command`: 1, `from_env`: [`HOME`]");
    add(&effects, "write", "/home/me/.app/config.toml",
        ", `type`: `file`, `size`: 958, `truncates`: true, `test`: `t.py::a`");
    add(&effects, "write", "/home/me/app/allowed", ", `escape`: false");
    AUTO_FREE char *text =
        report_on(&effects, (ReportOptions){.ends_a_run = true, .full_report = "see --all"});
    ck_assert_str_eq(text, "unscathed: 3 escapes blocked; the suite itself passed\n"
                           "\n"
                           "  ~/.app/config.toml   would have been overwritten (958 bytes)\n"
                           "    also     chmod\n"
                           "    test     t.py::a\n"
                           "    by       sh -c 'echo x > f'   <- pytest\n"
                           "    test     (unknown)\n"
                           "    by       python3 -m pytest\n"
                           "    accept   allow ~/.app/config.toml\n"
                           "\n"
                           "  /srv/team/.state/   would have been created\n"
                           "    by       python3 -m pytest\n"
                           "    path     comes from the inherited variable WORKSPACE\n"
                           "    accept   allow /srv/team/.state/\n"
                           "\n"
                           "unscathed: if one is intended, add its allow line to unscathed.conf\n"
                           "unscathed: some escapes lie under $WORKSPACE; the line 'scratch "
                           "WORKSPACE' in unscathed.conf gives the tests an empty one\n"
                           "unscathed: some escapes lie under $HOME; the line 'scratch HOME' in "
                           "unscathed.conf gives the tests an empty one\n"
                           "unscathed: full inventory: see --all\n");
}
END_TEST

static const struct {
    const char *op, *target, *more, *words;
} wordings[] = {
    {"write", "/home/me/app/a", "", "  ./a   would have been opened for writing\n"},
    {"delete", "/a", ", `outcome`: `performed`", "/a   was deleted\n"},
    {"delete", "/a", ", `outcome`: `failed`, `errno`: `ENOENT`", "on a machine that has it\n"},
    {"delete", "/a", ", `outcome`: `failed`, `errno`: `ENOENT`", "1 escape attempted;"},
    {"rename-to", "/a", ", `type`: `file`, `other`: `/b`", "replaced\n    from     /b\n"},
    {"signal", "pid:8", ", `detail`: `SIGTERM to db`", "signalled (SIGTERM to db)\n"},
    {"connect", "tcp:127.0.0.1:1", "", "accept   allow tcp:127.0.0.1:1\n"},
    {"send", "udp:[::1]:53", ", `detail`: `a.test`", "sent a DNS query (a.test)\n"},
    {"system", "system:mount", "", "changed for the whole machine\n"},
    {"create", "/a", ", `denied`: true, `rule`: `deny /a`", "    rule     deny /a\n"},
    {"later-op", "odd", "", "  target odd   would have been acted on\n"},
};

START_TEST(words_each_kind_of_escape)
{
    AUTO_BUFFER Buffer effects = {0};
    add(&effects, wordings[_i].op, wordings[_i].target, wordings[_i].more);
    AUTO_FREE char *text = report_on(&effects, at_the_end);
    ASSERT_HAS(text, wordings[_i].words);
}
END_TEST

static const struct {
    const char *members, *words;
} endings[] = {
    {"", "no escapes; the suite itself passed\n    command  pytest\n"},
    {"`exit`: {`code`: 2}", "failed with status 2\n"},
    {"`exit`: {`signal`: 11}", "was killed by SIGSEGV\n"},
    {"`exit`: {`signal`: 9}, `timed_out`: true", "timed out\n"},
    {"`gaps`: [{`kind`: `unknown-call`, `detail`: `call 999`}]", "but 1 gap could hide one"},
    {"`gaps`: [{`kind`: `unknown-call`, `detail`: `call 999`}]", "    fix      upgrade"},
    {"`leftovers`: [{`target`: `pid:7`, `command`: 1}]", "pid:7   was still running"},
    {"`verdict`: `escaped`", "the verdict is not 'clean'"},
};

START_TEST(tells_how_the_run_ended)
{
    AUTO_FREE char *text = report(endings[_i].members, (ReportOptions){0});
    ASSERT_HAS(text, endings[_i].words);
}
END_TEST

START_TEST(folds_a_tree_into_its_top)
{
    AUTO_BUFFER Buffer effects = {0};
    add_many(&effects, "delete", "/home/me/.app/cache/", 41);
    add(&effects, "rmdir", "/home/me/.app/cache", "");
    add(&effects, "rmdir", "/home/me/.app", ", `outcome`: `failed`, `errno`: `ENOTEMPTY`");
    AUTO_FREE char *text = report_on(&effects, at_the_end);
    ASSERT_HAS(text, "43 escapes blocked;");
    ASSERT_HAS(text, "  ~/.app/   would have been deleted, with 41 files and 1 directory in it\n");
}
END_TEST

START_TEST(folds_siblings_without_blaming_their_directory)
{
    AUTO_BUFFER Buffer effects = {0};
    add_many(&effects, "delete", "/home/me/.config/a/b/", 5);
    add_many(&effects, "delete", "/home/me/.config/c/", 2);
    add_many(&effects, "delete", "/home/me/f", 30);
    AUTO_FREE char *text = report_on(&effects, at_the_end);
    ASSERT_HAS(text, "37 escapes blocked;");
    ASSERT_HAS(text, "  ~/   30 files in it would have been deleted\n"
                     "    names    f0, f1, f2 and 27 more\n");
    ASSERT_HAS(text, "allow ~/.config/a/b/4\n");
    ASSERT_LACKS(text, "allow ~/.config/a/b/\n");
    ASSERT_LACKS(text, "allow ~/\n");
}
END_TEST

START_TEST(shows_twenty_entries_unless_asked_for_all)
{
    AUTO_BUFFER Buffer effects = {0};
    add_many(&effects, "signal", "pid:", 25);
    add(&effects, "write", "/home/me/app/log", ", `escape`: false, `count`: 3");
    AUTO_FREE char *brief = report_on(&effects, at_the_end);
    ASSERT_HAS(brief, "... and 5 more entries\n");
    ASSERT_LACKS(brief, "pid:20");
    AUTO_FREE char *all = report_on(&effects, (ReportOptions){.shows_all = true});
    ASSERT_HAS(all, "  pid:24   would");
    ASSERT_HAS(all, "  #2    /bin/sh -c 'echo x > f'   (from #1)\n");
    ASSERT_HAS(all, "allowed effects, by command\n  #2    write       ./log   (3 times");
}
END_TEST

static const char *const formats_with_details[] = {"text", "markdown", "junit", "sarif", "html"};

START_TEST(tells_each_name_that_a_server_was_asked_for)
{
    AUTO_BUFFER Buffer effects = {0};
    add(&effects, "connect", "udp:10.0.0.1:53", "");
    for (int i = 0; i < 14; i++) {
        AUTO_FREE char *name = format_text(", `detail`: `%c`", 'a' + i % 12);
        add(&effects, "send", "udp:10.0.0.1:53", name);
    }
    AUTO_FREE char *members = format_text("`effects`: [%s]", buffer_text(&effects));
    AUTO_FREE char *inventory = inventory_with(members);
    AUTO_FREE char *text = render(formats_with_details[_i], inventory, (ReportOptions){0});
    ASSERT_HAS(text, "sent DNS queries (a, b, c, d, e, f, g, h, i, j and 2 more)");
}
END_TEST

START_TEST(tells_each_signal_but_no_detail_of_a_lesser_harm)
{
    AUTO_BUFFER Buffer effects = {0};
    add(&effects, "signal", "pid:8", ", `detail`: `SIGTERM to db`");
    add(&effects, "signal", "pid:8", ", `detail`: `SIGKILL to db`, `command`: 1");
    add(&effects, "create", "/core", ", `detail`: `a core dump`");
    add(&effects, "delete", "/core", "");
    AUTO_FREE char *text = report_on(&effects, at_the_end);
    ASSERT_HAS(text, "signalled (SIGTERM to db, SIGKILL to db)\n");
    ASSERT_HAS(text, "/core   would have been deleted\n");
}
END_TEST

START_TEST(a_leaked_ipc_object_is_told_once)
{
    AUTO_FREE char *text =
        report("`verdict`: `escaped`, `effects`: [{`op`: `system`, `target`: `system:msgget`,"
               "`escape`: true, `outcome`: `blocked`, `detail`: `msg 5 was never removed`}],"
               "`leftovers`: [{`target`: `system:msgget`}, {`target`: `system:shmget`}]",
               at_the_end);
    ASSERT_HAS(text, "(msg 5 was never removed)\n");
    ASSERT_LACKS(text, "system:msgget   was left behind");
    ASSERT_HAS(text, "system:shmget   was left behind");
}
END_TEST

START_TEST(a_directory_in_a_sentinel_is_not_called_shared)
{
    AUTO_FREE char *text =
        report("`verdict`: `escaped`, `sentinels`: [{`variable`: `S`, `path`: `/tmp/w/s`}],"
               "`effects`: [{`op`: `mkdir`, `target`: `/tmp/w/s/new`, `escape`: true}]",
               at_the_end);
    ASSERT_HAS(text, "sentinel $S/new/");
    ASSERT_LACKS(text, "allow");
}
END_TEST

START_TEST(a_clean_run_ends_with_its_notes_alone)
{
    AUTO_FREE char *text = report("`notes`: [{`text`: `hm`}, {`text`: `hm`, `command`: 2}],"
                                  "`leftovers`: [{`target`: `/tmp/a`}]",
                                  at_the_end);
    ck_assert_str_eq(text, "unscathed: note: hm\n");
}
END_TEST

#define ODD "`::x\\n::x\\u001b[2J`"

START_TEST(foreign_text_stays_text)
{
    const char *const members =
        "`id`: " ODD ", `argv`: [" ODD "], `commands`: [{`id`: 1, `parent`: 1, `argv`: [" ODD "]}],"
        "`gaps`: [{`kind`: " ODD ", `detail`: " ODD "}], `notes`: [{`text`: " ODD "}],"
        "`leftovers`: [{`target`: " ODD "}], `effects`: [{`escape`: true, `command`: 1,"
        "`target`: `/home/me/app/::x\\n::x\\u001b`, `op`: " ODD ", `test`: " ODD ", `other`: " ODD
        ", `detail`: " ODD ", `outcome`: `failed`, `errno`: " ODD ", `from_env`: [" ODD "]}]";
    AUTO_FREE char *text = report(members, (ReportOptions){.shows_all = true});
    ASSERT_LACKS(text, "\033");
    AUTO_LIST StringList lines = {0};
    list_add_split(&lines, text, "\n");
    for (size_t i = 0; i < lines.count; i++)
        ck_assert_msg(lines.items[i][strspn(lines.items[i], " ")] != ':', "%s", lines.items[i]);
    AUTO_FREE char *colored = report(members, (ReportOptions){.has_color = true});
    ASSERT_HAS(colored, "\033[1;31m1 escape");
}
END_TEST

START_TEST(members_of_the_wrong_type_count_as_missing)
{
    AUTO_FREE char *text = report(
        "`root`: 1, `home`: [], `argv`: {}, `exit`: `0`, `commands`: [{`id`: 1, `argv`: [1]}],"
        "`gaps`: [{`kind`: 1}], `notes`: [{}], `leftovers`: [{}], `effects`: [{`escape`: true,"
        "`op`: 1, `target`: {}, `command`: 1, `from_env`: `A`, `denied`: true}]",
        (ReportOptions){.shows_all = true});
    ASSERT_HAS(text, "unscathed: 1 escape found, and 1 gap\n");
}
END_TEST

START_TEST(json_is_the_inventory_less_its_byte_order_mark)
{
    AUTO_FREE char *inventory = inventory_with("`later`: 1");
    AUTO_FREE char *saved = format_text("\xef\xbb\xbf%s", inventory);
    AUTO_FREE char *text = render("json", saved, at_the_end);
    ck_assert_str_eq(text, inventory);
}
END_TEST

START_TEST(an_unknown_format_is_answered_with_the_known_ones)
{
    Error error;
    ck_assert_int_eq(report_format_named("yaml", &(ReportFormat){0}, &error), -1);
    ASSERT_HAS(error.message, "text, json");
}
END_TEST

Suite *report_suite(void)
{
    Suite *const suite = suite_create("report");
    TCase *const tcase = tcase_create("report");
    tcase_add_test(tcase, says_what_who_and_how_to_accept);
    tcase_add_loop_test(tcase, words_each_kind_of_escape, 0, COUNT_OF(wordings));
    tcase_add_loop_test(tcase, tells_how_the_run_ended, 0, COUNT_OF(endings));
    tcase_add_test(tcase, folds_a_tree_into_its_top);
    tcase_add_test(tcase, folds_siblings_without_blaming_their_directory);
    tcase_add_test(tcase, shows_twenty_entries_unless_asked_for_all);
    tcase_add_loop_test(tcase, tells_each_name_that_a_server_was_asked_for, 0,
                        COUNT_OF(formats_with_details));
    tcase_add_test(tcase, tells_each_signal_but_no_detail_of_a_lesser_harm);
    tcase_add_test(tcase, a_leaked_ipc_object_is_told_once);
    tcase_add_test(tcase, a_directory_in_a_sentinel_is_not_called_shared);
    tcase_add_test(tcase, a_clean_run_ends_with_its_notes_alone);
    tcase_add_test(tcase, foreign_text_stays_text);
    tcase_add_test(tcase, members_of_the_wrong_type_count_as_missing);
    tcase_add_test(tcase, json_is_the_inventory_less_its_byte_order_mark);
    tcase_add_test(tcase, an_unknown_format_is_answered_with_the_known_ones);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(report_suite)
