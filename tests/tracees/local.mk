# Programs that the end-to-end tests start. They get no sanitizer: it would add calls of its own.
check_PROGRAMS += tests/tracees/call tests/tracees/without

tests_tracees_call_CFLAGS = $(BASE_CFLAGS)
tests_tracees_call_LDFLAGS = -static
tests_tracees_call_LDADD =

tests_tracees_without_CFLAGS = $(BASE_CFLAGS)
tests_tracees_without_LDADD =
