tests_unit_unit_SOURCES += \
	tests/unit/test_endpoint.c \
	tests/unit/test_table.c
