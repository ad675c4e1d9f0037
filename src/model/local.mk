libunscathed_a_SOURCES += \
	src/model/digest.c \
	src/model/digest.h \
	src/model/effect.c \
	src/model/effect.h \
	src/model/gap.c \
	src/model/gap.h \
	src/model/origin.c \
	src/model/origin.h \
	src/model/place.c \
	src/model/place.h \
	src/model/records.c \
	src/model/records.h \
	src/model/run.c \
	src/model/run.h \
	src/model/schema.c \
	src/model/schema.h \
	src/model/state.c \
	src/model/state.h \
	src/model/survey.c \
	src/model/survey.h
