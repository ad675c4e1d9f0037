# One Makefile for the whole tree. Each folder lists its own files in a local.mk.

BASE_CFLAGS = -std=gnu11 -Wall -Wextra $(WARNING_CFLAGS)

AM_CPPFLAGS = -D_GNU_SOURCE $(FORTIFY_CPPFLAGS) -I$(top_srcdir)/src $(JANSSON_CFLAGS) $(NETTLE_CFLAGS) $(ZLIB_CFLAGS) \
	$(PCRE2_CFLAGS) $(LIBUNWIND_CFLAGS) $(LIBELF_CFLAGS) $(LIBDW_CFLAGS)
AM_CFLAGS = $(BASE_CFLAGS) -Wconversion -Wformat-security $(HARDENING_CFLAGS) $(SANITIZER_CFLAGS)
# Every library that is loaded adds to the start-up time of each run.
AM_LDFLAGS = -Wl,--as-needed $(HARDENING_LDFLAGS)
# libiberty has obstacks too, which do not fit the header of the C library.
LIBIBERTY_LIBS = -lc -liberty
LDADD = libunscathed.a $(JANSSON_LIBS) $(NETTLE_LIBS) $(ZLIB_LIBS) $(PCRE2_LIBS) $(LIBUNWIND_LIBS) $(LIBELF_LIBS) $(LIBDW_LIBS) \
	$(LIBIBERTY_LIBS)

bin_PROGRAMS = unscathed
unscathed_SOURCES = src/cli/late_libraries.c src/cli/main.c
unscathed_LDADD = libunscathed.a $(JANSSON_LIBS) $(NETTLE_LIBS) $(ZLIB_LIBS) $(LIBIBERTY_LIBS)

# All but main(), so that the unit tests can link it too.
noinst_LIBRARIES = libunscathed.a
libunscathed_a_SOURCES =

# Files that are built into the program. A source includes FILE.inc, which defines the file's text
# as a static string. Its name is the file's, with _ for the dot: html/page.css gives page_css.
BUILT_IN_TEXTS =
BUILT_IN_BYTES = $(BUILT_IN_TEXTS:=.inc)
dist_noinst_DATA = $(BUILT_IN_TEXTS)
CLEANFILES = $(BUILT_IN_BYTES)

include src/base/local.mk
include src/model/local.mk
include src/tracee/local.mk
include src/fs/local.mk
include src/syscall/local.mk
include src/policy/local.mk
include src/stack/local.mk
include src/runner/local.mk
include src/trace/local.mk
include src/shadow/local.mk
include src/shadow/overlay/local.mk
include src/shadow/redirect/local.mk
include src/store/local.mk
include src/analysis/local.mk
include src/report/local.mk
include src/run/local.mk
include src/survey/local.mk
include src/cli/local.mk
include src/manual/local.mk

$(BUILT_IN_BYTES): %.inc: % Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tx1 $< >$@.hex && \
		{ echo 'static const char $(subst .,_,$(<F))[] = {' && \
		sed "s/ \(..\)/'\\\\x\1',/g" $@.hex && echo '0};'; } >$@.tmp && rm $@.hex && mv $@.tmp $@
$(libunscathed_a_OBJECTS): | $(BUILT_IN_BYTES)

check_PROGRAMS =
TESTS =
EXTRA_DIST = \
	.clang-format \
	.clang-tidy \
	LICENSE \
	$(notdir $(wildcard $(srcdir)/README $(srcdir)/README.md)) \
	build-aux/check-includes \
	build-aux/install-packages \
	build-aux/install-runners \
	build-aux/setup \
	debian \
	doc \
	src/manual/templates \
	unscathed.conf
DISTCLEANFILES = check.out setup.stamp

TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/autotools/tap-driver.sh
LOG_DRIVER = $(TAP_DRIVER)

include doc/local.mk
include examples/local.mk
include tests/aarch64/local.mk
include tests/bench/local.mk
include tests/e2e/local.mk
include tests/fuzz/local.mk
include tests/tracees/local.mk
include tests/unit/local.mk
include tests/unit/record.mk
include tests/unit/naming.mk
include tests/unit/policy.mk
include tests/unit/survey.mk
include tests/unit/tracer.mk
include packaging/local.mk

# The Debian package is made from the release archive, in the directory deb.
deb: dist
	rm -rf deb && mkdir deb && tar -C deb -xf $(distdir).tar.gz
	cd deb/$(distdir) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign

distclean-local:
	rm -rf deb aarch64 packages packages.stage release

.PHONY: deb
