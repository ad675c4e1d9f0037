# Programs that the end-to-end tests start. They get no sanitizer: it would add calls of its own.
check_PROGRAMS += tests/tracees/call tests/tracees/without

tests_tracees_call_CFLAGS = $(BASE_CFLAGS)
tests_tracees_call_LDFLAGS = -static
tests_tracees_call_LDADD =

tests_tracees_without_CFLAGS = $(BASE_CFLAGS)
tests_tracees_without_LDADD =

check_PROGRAMS += tests/tracees/threads
tests_tracees_threads_CFLAGS = $(BASE_CFLAGS) -pthread
tests_tracees_threads_LDADD =

# It prints doc/syscalls.md.
check_PROGRAMS += tests/tracees/list_syscalls

EXTRA_DIST += \
	tests/e2e/tracing.py \
	tests/tracees/every_call.py \
	tests/tracees/random_calls.py \
	tests/tracees/random_story.py \
	tests/tracees/raw.py
