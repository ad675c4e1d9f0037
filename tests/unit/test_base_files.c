#include "unit.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "base/tree.h"

#include <unistd.h>

static void make_file(const char *path, const char *text)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ck_assert_int_eq(write_all(fd, text, strlen(text)), 0);
}

static void assert_holds(const char *path, const char *text)
{
    AUTO_BUFFER Buffer content = {0};
    ck_assert_int_ge(read_file_at(AT_FDCWD, path, 100, &content), 0);
    ck_assert_str_eq(buffer_text(&content), text);
}

START_TEST(below_compares_whole_components)
{
    ck_assert_pstr_eq(path_below("/a/b/c", "/a"), "b/c");
    ck_assert_pstr_eq(path_below("/a", "/"), "a");
    ck_assert_pstr_eq(path_below("/a", "/a"), "");
    ck_assert_ptr_null(path_below("/ab", "/a"));
    ck_assert_ptr_null(path_strictly_below("/", "/"));
}
END_TEST

static const struct {
    const char *written;
    bool follow_last;
    const char *expected;
} canonical[] = {
    {"./a//b/", true, "a/b"},
    {"link", true, "a/b"},
    {"link", false, "link"},
    {"link/..", false, "a"},
    {"link/not/yet", true, "a/b/not/yet"},
    {"not/yet/../../link", true, "a/b"},
};

START_TEST(canonical_path_follows_what_exists)
{
    ck_assert_int_eq(make_directories("a/b", 0700), 0);
    ck_assert_int_eq(symlink("a/b", "link"), 0);
    AUTO_FREE char *path =
        path_canonical(scratch_directory(), canonical[_i].written, canonical[_i].follow_last);
    ck_assert_pstr_eq(path_below(path, scratch_directory()), canonical[_i].expected);
}
END_TEST

START_TEST(reading_stops_past_the_limit)
{
    make_file("file", "12345");
    AUTO_BUFFER Buffer whole = {0};
    AUTO_BUFFER Buffer start = {0};
    ck_assert_int_ge(read_file_at(AT_FDCWD, "file", 5, &whole), 0);
    ck_assert_int_eq(read_file_at(AT_FDCWD, "file", 4, &start), -EFBIG);
    ck_assert_ptr_nonnull(after_prefix(buffer_text(&start), "1234"));
}
END_TEST

START_TEST(publishing_leaves_a_reader_the_old_file)
{
    make_file("file", "old and long");
    AUTO_CLOSE int reader = open("file", O_RDONLY | O_CLOEXEC);
    AUTO_CLOSE int draft = open_nameless_file(".");
    ck_assert_int_eq(write_all(draft, "new", 3), 0);
    AUTO_FREE char *path = path_join(scratch_directory(), "file");
    ck_assert_int_eq(publish_file(draft, path, 0600), 0);

    assert_holds("file", "new");
    assert_holds(descriptor_path(reader).text, "old and long");
    AUTO_LIST StringList names = {0};
    ck_assert_int_ge(list_directory_at(AT_FDCWD, ".", &names), 0);
    ck_assert_uint_eq(names.count, 1);
}
END_TEST

static int note_entry(const TreeEntry *entry, void *visited)
{
    buffer_printf(visited, "%s ", entry->path);
    return same_text(entry->name, "skipped") ? WALK_SKIP : WALK_CONTINUE;
}

START_TEST(walk_is_in_order_and_follows_no_link)
{
    ck_assert_int_eq(make_directories("top/skipped/inner", 0700), 0);
    ck_assert_int_eq(make_directories("top/b/c", 0700), 0);
    ck_assert_int_eq(symlink("b", "top/a"), 0);
    AUTO_BUFFER Buffer visited = {0};
    const TreeVisitor visitor = {.enter = note_entry, .context = &visited};
    ck_assert_int_eq(walk_tree(AT_FDCWD, "top", &visitor), 0);
    ck_assert_str_eq(buffer_text(&visited), "a b b/c skipped ");
}
END_TEST

START_TEST(removal_opens_locked_directories_and_spares_link_targets)
{
    ck_assert_int_eq(make_directories("top/locked/inner", 0700), 0);
    ck_assert_int_eq(make_directories("kept", 0700), 0);
    make_file("kept/file", "kept");
    ck_assert_int_eq(symlink("../kept", "top/link"), 0);
    ck_assert_int_eq(chmod("top/locked", 0), 0);
    AUTO_FREE char *top = path_join(scratch_directory(), "top");
    ck_assert_int_eq(remove_tree(top), 0);
    ck_assert(!path_exists_in(".", "top"));
    assert_holds("kept/file", "kept");
}
END_TEST

static Suite *base_files_suite(void)
{
    Suite *const suite = suite_create("base_files");
    TCase *const tcase = tcase_create("files");
    use_scratch_directory(tcase);
    tcase_add_test(tcase, below_compares_whole_components);
    tcase_add_loop_test(tcase, canonical_path_follows_what_exists, 0, COUNT_OF(canonical));
    tcase_add_test(tcase, reading_stops_past_the_limit);
    tcase_add_test(tcase, publishing_leaves_a_reader_the_old_file);
    tcase_add_test(tcase, walk_is_in_order_and_follows_no_link);
    tcase_add_test(tcase, removal_opens_locked_directories_and_spares_link_targets);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(base_files_suite)
