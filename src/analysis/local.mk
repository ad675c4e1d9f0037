libunscathed_a_SOURCES += \
	src/analysis/accept.c \
	src/analysis/accept.h \
	src/analysis/advice.c \
	src/analysis/advice.h \
	src/analysis/baseline.c \
	src/analysis/baseline.h \
	src/analysis/command_tree.c \
	src/analysis/command_tree.h \
	src/analysis/escapes.c \
	src/analysis/escapes.h \
	src/analysis/findings.c \
	src/analysis/findings.h \
	src/analysis/fold.c \
	src/analysis/fold.h \
	src/analysis/harm.c \
	src/analysis/harm.h \
	src/analysis/identity.c \
	src/analysis/identity.h \
	src/analysis/name_form.c \
	src/analysis/name_form.h \
	src/analysis/run_directories.c \
	src/analysis/run_directories.h \
	src/analysis/suggested_rules.c \
	src/analysis/suggested_rules.h \
	src/analysis/varying_names.c \
	src/analysis/varying_names.h
