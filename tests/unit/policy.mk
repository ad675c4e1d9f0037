tests_unit_unit_SOURCES += \
	tests/unit/policy_fixture.c \
	tests/unit/policy_fixture.h \
	tests/unit/test_arguments.c \
	tests/unit/test_config.c \
	tests/unit/test_pattern.c \
	tests/unit/test_presets.c \
	tests/unit/test_rules.c \
	tests/unit/test_targets.c \
	tests/unit/test_temp.c
