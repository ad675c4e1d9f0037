libunscathed_a_SOURCES += \
	src/shadow/kind.h \
	src/shadow/owners.c \
	src/shadow/owners.h \
	src/shadow/shadow.c \
	src/shadow/shadow.h
