libunscathed_a_SOURCES += \
	src/cli/choices.c \
	src/cli/choices.h \
	src/cli/commands.c \
	src/cli/commands.h \
	src/cli/config_file.c \
	src/cli/config_file.h \
	src/cli/context.c \
	src/cli/context.h \
	src/cli/diff.c \
	src/cli/doctor.c \
	src/cli/explain.c \
	src/cli/gc.c \
	src/cli/hook.c \
	src/cli/init.c \
	src/cli/merge.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/replay.c \
	src/cli/report.c \
	src/cli/restore.c \
	src/cli/run.c \
	src/cli/run.h \
	src/cli/runs.c \
	src/cli/stored_run.c \
	src/cli/stored_run.h \
	src/cli/survey.c
