AC_PREREQ([2.69])
AC_INIT([unscathed], [0.2.0])
AC_CONFIG_SRCDIR([src/base/error.h])
AC_CONFIG_AUX_DIR([build-aux/autotools])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Werror -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*-linux* | aarch64-*-linux*], [],
        [AC_MSG_ERROR([unscathed runs on x86-64 and aarch64 Linux only, not on $host])])
AM_CONDITIONAL([HOST_IS_AARCH64], [test "$host_cpu" = aarch64])

AC_PROG_CC
AM_PROG_AR
dnl The default of older Automakes, "cru", makes ar warn.
AC_SUBST([ARFLAGS], [cr])
AC_PROG_RANLIB
AC_PROG_AWK

m4_pattern_forbid([^PKG_CHECK_MODULES$], [pkg-config is not installed])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([NETTLE], [nettle])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([PCRE2], [libpcre2-8])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is missing; install uthash-dev])])

PKG_CHECK_MODULES([LIBUNWIND], [libunwind-generic >= 1.3])
PKG_CHECK_MODULES([LIBELF], [libelf])
AC_CHECK_LIB([iberty], [rust_demangle], [:],
             [AC_MSG_ERROR([libiberty is missing; install libiberty-dev])])
AC_ARG_WITH([libdw], [AS_HELP_STRING([--without-libdw], [take stacks without files and lines])])
have_libdw=no
AS_IF([test "$with_libdw" != no],
      [PKG_CHECK_MODULES([LIBDW], [libdw >= 0.171], [have_libdw=yes], [have_libdw=no])])
AS_IF([test "$have_libdw" = yes], [AC_DEFINE([HAVE_LIBDW], [1], [Stacks get their files and lines from libdw.])],
      [test "$with_libdw" = yes], [AC_MSG_ERROR([libdw is missing; install libdw-dev])])
AM_CONDITIONAL([HAVE_LIBDW], [test "$have_libdw" = yes])

dnl For unscathed-static. The static libraries need not exist until that is made.
AC_SUBST([STATIC_LIBS], [`$PKG_CONFIG --static --libs jansson nettle zlib libpcre2-8 libunwind-generic libdw 2>/dev/null`])

dnl Only the tests need these, and `make check` says so if they are missing.
PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AC_ARG_VAR([PYTHON], [Python with pytest, jsonschema and yaml, for the end-to-end tests])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin$PATH_SEPARATOR$PATH])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS=-Werror])
dnl Rows of a table leave out the last fields that are zero. Unlike gcc, clang warns of that below a designator.
AC_CHECK_DECL([__clang__], [WARNING_CFLAGS="$WARNING_CFLAGS -Wno-missing-field-initializers"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([sanitizers],
              [AS_HELP_STRING([--enable-sanitizers@<:@=thread@:>@],
                              [build with AddressSanitizer and UBSan, or with ThreadSanitizer])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZER_CFLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"],
      [test "$enable_sanitizers" = thread], [SANITIZER_CFLAGS=-fsanitize=thread])
AC_SUBST([SANITIZER_CFLAGS])

dnl Usage: ADD_IF_ACCEPTED(VARIABLE, FLAGS)
AC_DEFUN([ADD_IF_ACCEPTED], [
    AC_MSG_CHECKING([whether $CC accepts $2])
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS -Werror $2"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string.h>]])],
                   [accepted=yes; $1="$$1 $2"], [accepted=no])
    CFLAGS=$saved_CFLAGS
    AC_MSG_RESULT([$accepted])
    AC_SUBST([$1])])
for flag in -fPIE -fstack-protector-strong -fstack-clash-protection -fcf-protection \
        -mbranch-protection=standard; do
    ADD_IF_ACCEPTED([HARDENING_CFLAGS], [$flag])
done
for flag in '-fPIE -pie' -Wl,-z,relro -Wl,-z,now -Wl,-z,noexecstack; do
    ADD_IF_ACCEPTED([HARDENING_LDFLAGS], [$flag])
done
dnl It needs the optimiser, hides calls from the sanitizers, and a distribution may have set it.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if !defined __OPTIMIZE__ || defined _FORTIFY_SOURCE
#error
#endif
]])], [AS_IF([test -z "$SANITIZER_CFLAGS"], [FORTIFY_CPPFLAGS=-D_FORTIFY_SOURCE=2])])
AC_SUBST([FORTIFY_CPPFLAGS])

AM_CONDITIONAL([CAN_RUN_PROGRAMS], [test "$cross_compiling" != yes])
AS_IF([test "$cross_compiling" = yes],
      [AC_MSG_NOTICE([a cross build has no manual pages or completions; take them from a native one])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
