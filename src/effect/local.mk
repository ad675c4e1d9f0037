libunscathed_a_SOURCES += \
	src/effect/effect.c \
	src/effect/effect.h \
	src/effect/gap.c \
	src/effect/gap.h \
	src/effect/origin.c \
	src/effect/origin.h \
	src/effect/place.c \
	src/effect/place.h
