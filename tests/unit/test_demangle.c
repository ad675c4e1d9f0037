#include "stack/demangle.h"
#include "unit.h"

static const struct {
    const char *symbol, *name;
} cases[] = {
    {"save", "save"},
    {"save.isra.0", "save"},
    {"open@@GLIBC_2.2.5", "open"},
    {"_ZN3app4saveEPKci", "app::save"},
    {"_ZN3app4saveEPKci.cold", "app::save"},
    {"_ZN3app4save17h0123456789abcdefE", "app::save"},
    {"_ZN3app4save17h0123456789abcdefE.llvm.42", "app::save"},
    {"_ZN3app4save28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE", "app::save::{{closure}}"},
    {"_RNvCs1234_3app4save", "app::save"},
    {"_RNCNvCs1234_3app4save0", "app::save::{closure#0}"},
    {"_ZN99short", "_ZN99short"},
    {".label", ".label"},
};

START_TEST(names_read_as_they_were_written)
{
    AUTO_FREE char *name = demangle(cases[_i].symbol);
    ck_assert_str_eq(name, cases[_i].name);
}
END_TEST

static Suite *demangle_suite(void)
{
    Suite *const suite = suite_create("demangle");
    TCase *const tcase = tcase_create("demangle");
    tcase_add_loop_test(tcase, names_read_as_they_were_written, 0, COUNT_OF(cases));
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(demangle_suite)
