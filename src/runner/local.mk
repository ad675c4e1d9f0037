libunscathed_a_SOURCES += \
	src/runner/automake.c \
	src/runner/ava.c \
	src/runner/bats.c \
	src/runner/bazel.c \
	src/runner/cargo.c \
	src/runner/check.c \
	src/runner/cmake_script.c \
	src/runner/cmake_script.h \
	src/runner/cmocka.c \
	src/runner/ctest.c \
	src/runner/go.c \
	src/runner/gradle.c \
	src/runner/gtest.c \
	src/runner/jest.c \
	src/runner/live_environment.c \
	src/runner/live_environment.h \
	src/runner/markers.c \
	src/runner/markers.h \
	src/runner/meson.c \
	src/runner/mocha.c \
	src/runner/naming.c \
	src/runner/naming.h \
	src/runner/node.c \
	src/runner/node_hook.c \
	src/runner/notices.c \
	src/runner/notices.h \
	src/runner/nx.c \
	src/runner/phpunit.c \
	src/runner/program.c \
	src/runner/program.h \
	src/runner/project_files.c \
	src/runner/project_files.h \
	src/runner/prove.c \
	src/runner/pytest.c \
	src/runner/python.c \
	src/runner/runner.c \
	src/runner/runner.h \
	src/runner/test_list.c \
	src/runner/test_list.h \
	src/runner/turbo.c \
	src/runner/unittest.c \
	src/runner/vitest.c

BUILT_IN_TEXTS += \
	src/runner/hooks/node_calls.js \
	src/runner/hooks/node_frames.js \
	src/runner/hooks/node_owners.js \
	src/runner/hooks/node_runners.js \
	src/runner/hooks/node_start.cjs \
	src/runner/hooks/python_naming.py \
	src/runner/hooks/python_start.py
