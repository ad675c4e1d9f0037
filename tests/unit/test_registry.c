#include "base/file.h"
#include "base/text.h"
#include "document.h"
#include "survey/catalog.h"
#include "unit.h"

#include <unistd.h>

#define CODE "one\ntwo\nthree\ntwo\n"
#define HEADER "--- a/f\n+++ b/f\n"
#define REPORT(source, mutant)                                                                     \
    "{`schemaVersion`:`1`,`files`:{`f`:{`source`:`" source "`,`mutants`:[{`id`:`0`," mutant "}]}}" \
    "}"
#define COLUMNS(start, end) \
    "`location`:{`start`:{`line`:1,`column`:" #start "},`end`:{`line`:1,`column`:" #end "}}"

static void write_text(const char *path, const char *text)
{
    AUTO_CLOSE int fd = creat(path, 0644);
    ck_assert_int_eq(write_all(fd, text, strlen(text)), 0);
}

/* In `registry`, backquotes stand for double quotes. */
static Catalog load(const char *source, const char *registry)
{
    static char *words[] = {"true", NULL};
    static const StringList command = {words, 1};
    AUTO_FREE char *text = copy_text(registry);
    for (char *quote = strchr(text, '`'); quote; quote = strchr(quote, '`'))
        *quote = '"';
    write_text("f", source);
    write_text("registry", text);
    ck_assert_int_eq(symlink("/", "link"), 0);
    Catalog catalog = {.sources.root = scratch_directory(), .command = &command};
    catalog_load(&catalog, "registry");
    return catalog;
}

static const struct {
    const char *source;
    const char *registry;
    const char *mutated;
} sound[] = {
    {CODE, BYTE_ORDER_MARK "{`why`:1,`mutations`:[{`file`:`./f`,`find`:`one`,`replace`:``}]}",
     "\ntwo\nthree\ntwo\n"},
    {CODE, "[{`file`:`f`,`find`:`two`,`replace`:`2`,`allowMultiple`:true,`comment`:``}]",
     "one\n2\nthree\n2\n"},
    {"a\r\nb\r\n", "[{`file`:`f`,`find`:`a\\nb`,`replace`:`b\\na`}]", "b\r\na\r\n"},
    {"a\r\nb\nc", "[{`file`:`f`,`find`:`b\\nc`,`replace`:`c\\nb`}]", "a\r\nc\nb"},
    {CODE,
     "[{`edits`:[{`file`:`f`,`find`:`three`,`replace`:`3`},{`file`:`f`,`find`:`one`,`replace`:`1`},"
     "{`file`:`f`,`find`:`3\\ntwo`,`replace`:`end`}]}]",
     "1\ntwo\nend\n"},
    {CODE, "diff --git a/f b/f\n" HEADER "@@ -4 +4 @@\n-two\n+2\n", "one\ntwo\nthree\n2\n"},
    {CODE, HEADER "@@ -1,0 +2,2 @@\n+x\n+y\n@@ -4 +5,0 @@\n-two\n", "one\nx\ny\ntwo\nthree\n"},
    {CODE, HEADER "@@ -7,3 +7,3 @@\n two\n-three\n+3\n two\n", "one\ntwo\n3\ntwo\n"},
    {CODE, "--- f\n+++ replace one -> u8 with 0\n@@ -1,2 +1,2 @@\n-one\n+0\n two\n",
     "0\ntwo\nthree\ntwo\n"},
    {CODE, "--- f.orig\t2026\r\n+++ f\t2026\r\n@@ -1 +1 @@\r\n-one\r\n+1\r\n",
     "1\ntwo\nthree\ntwo\n"},
    {"a\r\n\r\nb\r\n", HEADER "@@ -1,3 +1,3 @@\n a\n\n-b\n+c", "a\r\n\r\nc\r\n"},
    {"a", HEADER "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n", "b\n"},
    {"\xf0\x9f\x9b\x92=1", REPORT("\\ud83d\\uded2=1", "`replacement`:`2`," COLUMNS(4, 5)),
     "\xf0\x9f\x9b\x92=2"},
    {"a && b && c",
     REPORT("a && b && c", "`mutatorName`:`LogicalOperator`,`replacement`:`a || b`," COLUMNS(1, 7)),
     "(a || b) && c"},
};

START_TEST(a_sound_registry_gives_its_mutation)
{
    Catalog catalog = load(sound[_i].source, sound[_i].registry);
    ck_assert_msg(catalog.faults.count == 0, "%s", catalog.faults.items[0]);
    ck_assert_uint_eq(catalog.count, 1);
    AUTO_FREE char *text = mutation_text(catalog.mutations, catalog.mutations->edits->source);
    ck_assert_str_eq(text, sound[_i].mutated);
    catalog_free(&catalog);
}
END_TEST

static const char *const faulty[][2] = {
    {" \n", "it is empty"},
    {"{\n`mutations`:[,]}", "registry:2:"},
    {"{`mutations`:[]}", "at least one mutation"},
    {"[7]", "'mutation 1': it is not an object"},
    {"[{`name`:`n`,`file`:`f`,`find`:`four`,`replace`:``}]", "'n': \"find\" does not occur in f"},
    {"[{`file`:`f`,`find`:`two`,`replace`:``}]", "occurs 2 times"},
    {"[{`file`:`f`,`find`:``,`replace`:`x`}]", "\"find\" is empty"},
    {"[{`file`:`f`,`find`:`one`,`replace`:`one`}]", "the same as"},
    {"[{`file`:`f`,`find`:`one\\n`,`replace`:`one\\r\\n`}]", "changes nothing"},
    {"[{`file`:`f`,`find`:`one`}]", "\"replace\" is missing"},
    {"[{`file`:`f`,`find`:`one`,`replace`:1}]", "\"replace\" is no string"},
    {"[{`file`:`g`,`find`:`one`,`replace`:``}]", "No such file"},
    {"[{`file`:`../f`,`find`:`one`,`replace`:``}]", "not inside the root"},
    {"[{`file`:`link/f`,`find`:`one`,`replace`:``}]", "not inside the root"},
    {"[{`file`:`f`,`find`:`one`,`replace`:``,`EXPECT_RED`:`x`}]", "did you mean \"expectRed\""},
    {"[{`file`:`f`,`find`:`one`,`replace`:``,`expectRed`:``}]", "one line of output"},
    {"[{`file`:`f`,`find`:`one`,`replace`:``,`allowMultiple`:`true`}]", "without quotes"},
    {"[{`file`:`f`,`find`:`one`,`replace`:``,`command`:[`make`,1]}]", "array of its words"},
    {"[{`find`:`x`,`edits`:[{`file`:`f`,`find`:`one`,`replace`:``}]}]", "no effect where it is"},
    {HEADER "@@ -1 +1 @@\n-two\n+2\n", "line 3: the hunk does not fit f"},
    {HEADER "@@ -1,2 +1,2 @@\n-one\n+1\n", "cut off"},
    {"--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+x\n", "cannot add or remove"},
    {REPORT("old", "`replacement`:`2`," COLUMNS(1, 2)), "make a new report"},
    {REPORT("one\\ntwo\\nthree\\ntwo\\n", "`replacement`:`2`," COLUMNS(1, 9)), "is no part of f"},
    {REPORT("one\\ntwo\\nthree\\ntwo\\n", COLUMNS(1, 2)), "no \"replacement\""},
};

START_TEST(a_fault_is_named)
{
    Catalog catalog = load(CODE, faulty[_i][0]);
    ck_assert_uint_eq(catalog.faults.count, 1);
    ASSERT_HAS(catalog.faults.items[0], faulty[_i][1]);
    ck_assert_uint_eq(catalog.count, 0);
    catalog_free(&catalog);
}
END_TEST

START_TEST(every_fault_is_listed)
{
    Catalog catalog = load(CODE, "{`comand`:``,`mutations`:[{`file`:`g`,`find`:``},7]}");
    ck_assert_uint_eq(catalog.faults.count, 5);
    catalog_free(&catalog);
}
END_TEST

static Suite *registry_suite(void)
{
    Suite *const suite = suite_create("registry");
    TCase *const tcase = tcase_create("registry");
    use_scratch_directory(tcase);
    tcase_add_loop_test(tcase, a_sound_registry_gives_its_mutation, 0, COUNT_OF(sound));
    tcase_add_loop_test(tcase, a_fault_is_named, 0, COUNT_OF(faulty));
    tcase_add_test(tcase, every_fault_is_listed);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(registry_suite)
