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

# It prints the guards of a project, or rewrites them.
check_PROGRAMS += tests/tracees/list_guards

EXTRA_DIST += \
	tests/tracees/every_call.py \
	tests/tracees/random_calls.py \
	tests/tracees/random_damage.py \
	tests/tracees/random_story.py \
	tests/tracees/raw.py

check_PROGRAMS += tests/tracees/massacre tests/tracees/starve.so
tests_tracees_massacre_CFLAGS = $(BASE_CFLAGS) -pthread
tests_tracees_massacre_LDADD =

tests_tracees_starve_so_SOURCES = tests/tracees/starve.c
tests_tracees_starve_so_CFLAGS = $(BASE_CFLAGS) -fPIC
tests_tracees_starve_so_LDFLAGS = -shared
tests_tracees_starve_so_LDADD = -ldl
