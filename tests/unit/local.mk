check_PROGRAMS += tests/unit/unit
TESTS += tests/unit/unit

tests_unit_unit_SOURCES = \
	tests/unit/main.c \
	tests/unit/test_base_files.c \
	tests/unit/test_base_text.c \
	tests/unit/unit.h
tests_unit_unit_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS) -DSOURCE_DIRECTORY='"$(abs_top_srcdir)"'
# Check's assertion macros are not clean under -Wconversion.
tests_unit_unit_CFLAGS = $(BASE_CFLAGS) $(SANITIZER_CFLAGS)
tests_unit_unit_LDADD = $(LDADD) $(CHECK_LIBS)

if !HAVE_CHECK
$(tests_unit_unit_OBJECTS): check-is-missing
check-is-missing:
	@echo 'The unit tests need the Check library: install it and run configure again.' >&2; exit 1
endif
