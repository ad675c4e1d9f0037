libunscathed_a_SOURCES += \
	src/survey/capture.c \
	src/survey/capture.h \
	src/survey/catalog.c \
	src/survey/catalog.h \
	src/survey/guards.h \
	src/survey/mutation.c \
	src/survey/mutation.h \
	src/survey/read_diff.c \
	src/survey/read_replacements.c \
	src/survey/read_report.c \
	src/survey/results.c \
	src/survey/results.h \
	src/survey/schedule.c \
	src/survey/schedule.h \
	src/survey/survey.c \
	src/survey/survey.h \
	src/survey/trial.c \
	src/survey/trial.h
