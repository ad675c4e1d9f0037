libunscathed_a_SOURCES += \
	src/history/links.c \
	src/history/links.h \
	src/history/reach.c \
	src/history/reach.h
