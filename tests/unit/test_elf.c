#include "stack/elf.h"
#include "unit.h"

enum {
    WINDOW = 64 * 1024
};

static const struct {
    char before[WINDOW - 3];
    char across[6];
    char between[2 * WINDOW];
    char last[4];
} searched __attribute__((section(".searched"))) = {.across = "across", .last = "last"};

START_TEST(a_section_is_searched_from_end_to_end)
{
    ElfFile file;
    ck_assert(elf_open("/proc/self/exe", &file));
    ck_assert(elf_section_holds(&file, ".searched", searched.across, sizeof searched.across));
    ck_assert(elf_section_holds(&file, ".searched", searched.last, sizeof searched.last));
    ck_assert(!elf_section_holds(&file, ".searched", "absent", strlen("absent")));
    elf_close(&file);
}
END_TEST

static Suite *elf_suite(void)
{
    Suite *const suite = suite_create("elf");
    TCase *const tcase = tcase_create("elf");
    tcase_add_test(tcase, a_section_is_searched_from_end_to_end);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(elf_suite)
