libunscathed_a_SOURCES += \
	src/analysis/accept.c \
	src/analysis/accept.h \
	src/analysis/baseline.c \
	src/analysis/baseline.h \
	src/analysis/checkout.c \
	src/analysis/checkout.h \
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
	src/analysis/run_directories.c \
	src/analysis/run_directories.h \
	src/analysis/suggested_rules.c \
	src/analysis/suggested_rules.h
