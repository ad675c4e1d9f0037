libunscathed_a_SOURCES += \
	src/shadow/redirect/redirect.c \
	src/shadow/redirect/redirect.h \
	src/shadow/redirect/redirect_inspection.c \
	src/shadow/redirect/redirect_paths.c \
	src/shadow/redirect/upper.c \
	src/shadow/redirect/upper.h
