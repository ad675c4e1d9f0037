tests_unit_unit_SOURCES += \
	tests/unit/test_cmake_script.c \
	tests/unit/test_demangle.c \
	tests/unit/test_elf.c \
	tests/unit/test_go_table.c
