libunscathed_a_SOURCES += \
	src/cli/arguments.c \
	src/cli/arguments.h \
	src/cli/run.c \
	src/cli/choices.c \
	src/cli/choices.h \
	src/cli/commands.c \
	src/cli/commands.h \
	src/cli/config_file.c \
	src/cli/config_file.h \
	src/cli/context.c \
	src/cli/context.h \
	src/cli/explain.c \
	src/cli/help.c \
	src/cli/help.h \
	src/cli/hook.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/report.c \
	src/cli/values.c \
	src/cli/values.h
