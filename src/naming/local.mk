libunscathed_a_SOURCES += \
	src/naming/elf.c \
	src/naming/elf.h \
	src/naming/live_environment.c \
	src/naming/live_environment.h \
	src/naming/markers.c \
	src/naming/markers.h \
	src/naming/naming.c \
	src/naming/naming.h \
	src/naming/program.c \
	src/naming/program.h \
	src/naming/source.c \
	src/naming/source.h \
	src/naming/source_automake.c \
	src/naming/source_bats.c \
	src/naming/source_cargo.c \
	src/naming/source_check.c \
	src/naming/source_cmocka.c \
	src/naming/source_ctest.c \
	src/naming/source_go.c \
	src/naming/source_gtest.c \
	src/naming/source_jest.c \
	src/naming/source_node.c \
	src/naming/source_prove.c \
	src/naming/source_pytest.c \
	src/naming/source_unittest.c \
	src/naming/source_vitest.c
