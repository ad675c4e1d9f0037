libunscathed_a_SOURCES += \
	src/policy/config_line.c \
	src/policy/config_line.h \
	src/policy/config_text.c \
	src/policy/config_text.h \
	src/policy/glob.c \
	src/policy/glob.h \
	src/policy/inputs.h \
	src/policy/judge.c \
	src/policy/made_names.c \
	src/policy/made_names.h \
	src/policy/path_rules.c \
	src/policy/path_rules.h \
	src/policy/pattern.c \
	src/policy/pattern.h \
	src/policy/policy.c \
	src/policy/policy.h \
	src/policy/presets.c \
	src/policy/presets.h \
	src/policy/role.c \
	src/policy/spelling.c \
	src/policy/spelling.h \
	src/policy/state.h \
	src/policy/target.c \
	src/policy/target.h \
	src/policy/temp.c \
	src/policy/temp.h
