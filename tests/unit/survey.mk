tests_unit_unit_SOURCES += \
	tests/unit/test_filter.c \
	tests/unit/test_identity.c \
	tests/unit/test_registry.c \
	tests/unit/test_resolve.c

EXTRA_DIST += tests/mutations.json
