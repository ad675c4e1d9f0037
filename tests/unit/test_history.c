#include "base/file.h"
#include "base/text.h"
#include "fs/aliases.h"
#include "store/log.h"
#include "store/objects.h"
#include "store/retention.h"
#include "unit.h"

#include <unistd.h>

#define STORE "store"
#define RUN "run"

static Error error;

static void prepare(void)
{
    ck_assert_int_eq(make_directories(STORE "/runs/" RUN, S_IRWXU), 0);
}

static State file_of(const char *text)
{
    return (State){.mode = S_IFREG | 0644,
                   .size = (off_t)strlen(text),
                   .content = digest_of_bytes(text, strlen(text)),
                   .is_saved = true};
}

/* With no `after`, the recorder is killed. */
static void record_run(const char *mode, State before, const State *after)
{
    Log log = NO_LOG;
    ck_assert_int_eq(log_create(STORE, RUN, mode, &log), 0);
    log_add(&log, &(Event){EVENT_CALL, 1, .syscall = "openat"});
    log_add(&log, &(Event){EVENT_STEP, .path = "/f", .op = OP_WRITE, .state = before});
    if (after)
        log_add(&log, &(Event){EVENT_FINAL, .path = "/f", .state = *after});
    ck_assert_int_eq(after ? log_end(&log) : log_flush(&log), 0);
    ck_assert(log_summarize(STORE, RUN).is_being_written);
    log_close(&log);
}

START_TEST(a_record_survives_any_bytes)
{
    const Event event = {EVENT_STEP, .path = "/a\tb\n\\n\xff\\", .op = OP_SYMLINK,
                         .state = {.mode = S_IFLNK, .modified = {-1, 5}, .target = "\\t\t"}};
    AUTO_BUFFER Buffer line = {0};
    AUTO_LIST StringList argv = {0};
    Event back;
    event_format(&event, &line);
    ck_assert_ptr_null(strchr(line.data, '\n'));
    ck_assert(event_parse(line.data, &argv, &back));
    ck_assert_str_eq(back.path, event.path);
    ck_assert_str_eq(back.state.target, event.state.target);
    ck_assert_int_eq(back.state.modified.tv_sec, -1);
    ck_assert_ptr_null(back.other);
}
END_TEST

START_TEST(an_unknown_object_is_passed_over_whole)
{
    char line[] = "note\ttext=ours\tlater={\tinner={\t}\ttext=theirs\t}\tcommand=7";
    NoteRecord note;
    event_parse_record(line, &note);
    ck_assert_str_eq(note.text, "ours");
    ck_assert_uint_eq(note.command, 7);
    record_free(&note_schema, &note);
}
END_TEST

static const char *const malformed[] = {
    "",
    "end",
    "end\tx",
    "end\t1\t2",
    "other\t1",
    "final\tf\t0",
    "final\t/a/..\t0",
    "final\t/a/\t0",
    "final\t/f\t33188\t0\t0\t1\t3\t0\t0\t0\t0\t0\t1\t2\t3\t1\t\t\t",
    "final\t/f\t33188\t0",
    "step\t/f\tburn\t\t1\t0",
};

START_TEST(a_malformed_record_is_refused)
{
    AUTO_FREE char *line = copy_text(malformed[_i]);
    AUTO_LIST StringList argv = {0};
    ck_assert(!event_parse(line, &argv, &(Event){0}));
}
END_TEST

static const struct {
    const char *mode;
    const char *before, *after; /* "" for no file, and NULL for a run that is killed */
    bool holds_lost_data;
} runs[] = {
    {"watch", "old", "new", true},  {"watch", "old", "", true},  {"watch", "old", NULL, true},
    {"watch", "old", "old", false}, {"watch", "", "new", false}, {"restore", "old", "new", true},
    {"arm", "old", "", false},
};

START_TEST(only_what_really_replaced_something_is_lost_data)
{
    const char *const after = runs[_i].after;
    const State last = after && *after ? file_of(after) : (State){0};
    record_run(runs[_i].mode, *runs[_i].before ? file_of(runs[_i].before) : (State){0},
               after ? &last : NULL);
    const LogSummary summary = log_summarize(STORE, RUN);
    ck_assert_str_eq(summary.mode, runs[_i].mode);
    ck_assert_int_eq(summary.has_ended, after != NULL);
    ck_assert(!summary.is_being_written);
    ck_assert_int_eq(history_holds_lost_data(STORE, RUN), runs[_i].holds_lost_data);
}
END_TEST

START_TEST(a_sweep_takes_only_what_nobody_needs_and_only_when_alone)
{
    const State needed = file_of("needed");
    const State garbage = file_of("garbage");
    Sweep sweep;
    AUTO_OBJECTS Objects *objects = NULL;
    ck_assert_int_eq(objects_open(STORE, &objects), 0);
    ck_assert_int_eq(objects_add_bytes(objects, &needed.content, "needed", 6), 0);
    ck_assert_int_eq(objects_add_bytes(objects, &garbage.content, "garbage", 7), 0);
    record_run("watch", needed, &(State){0});
    ck_assert_int_eq(history_sweep(STORE, &sweep, &error), 0);
    ck_assert(sweep.was_busy && sweep.dropped.count == 0);

    objects_close(&objects);
    ck_assert_int_eq(history_sweep(STORE, &sweep, &error), 0);
    ck_assert(sweep.dropped.count == 1 && sweep.dropped.bytes == 7);
    ck_assert_int_eq(objects_open(STORE, &objects), 0);
    AUTO_BUFFER Buffer text = {0};
    ck_assert_int_eq(objects_read(objects, &needed.content, &text), 0);
    ck_assert_int_eq(objects_read(objects, &garbage.content, &text), -ENOENT);
}
END_TEST

START_TEST(other_names_are_found_nearest_first_and_the_rest_are_counted)
{
    ck_assert_int_eq(make_directories("view/a/b", S_IRWXU), 0);
    ck_assert_int_eq(make_directories("view/c/d", S_IRWXU), 0);
    ck_assert_int_eq(mknod("view/a/b/f", S_IFREG | S_IRUSR, 0), 0);
    ck_assert(link("view/a/b/f", "view/c/d/far") == 0 && link("view/a/b/f", "view/a/near") == 0);
    ck_assert(link("view/a/b/f", "outside") == 0 && symlink("..", "view/up") == 0);
    AUTO_CLOSE int view = open("view", O_PATH | O_CLOEXEC);
    AUTO_LIST StringList names = {0};
    struct stat info;
    ck_assert_int_eq(stat("outside", &info), 0);
    ck_assert_int_eq(find_other_names(&(View){.root = view}, "/a/b/f", &info, &names), 1);
    ck_assert_uint_eq(names.count, 2);
    ck_assert(same_text(names.items[0], "/a/near") && same_text(names.items[1], "/c/d/far"));
}
END_TEST

Suite *history_suite(void)
{
    Suite *const suite = suite_create("history");
    TCase *const tcase = tcase_create("history");
    use_scratch_directory(tcase);
    tcase_add_checked_fixture(tcase, prepare, NULL);
    tcase_add_test(tcase, a_record_survives_any_bytes);
    tcase_add_test(tcase, an_unknown_object_is_passed_over_whole);
    tcase_add_loop_test(tcase, a_malformed_record_is_refused, 0, (int)COUNT_OF(malformed));
    tcase_add_loop_test(tcase, only_what_really_replaced_something_is_lost_data, 0,
                        (int)COUNT_OF(runs));
    tcase_add_test(tcase, a_sweep_takes_only_what_nobody_needs_and_only_when_alone);
    tcase_add_test(tcase, other_names_are_found_nearest_first_and_the_rest_are_counted);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(history_suite)
