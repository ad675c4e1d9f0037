libunscathed_a_SOURCES += \
	src/base/buffer.c \
	src/base/buffer.h \
	src/base/clock.h \
	src/base/clone.c \
	src/base/clone.h \
	src/base/copy.c \
	src/base/copy.h \
	src/base/environment.c \
	src/base/environment.h \
	src/base/error.c \
	src/base/error.h \
	src/base/file.c \
	src/base/file.h \
	src/base/list.c \
	src/base/list.h \
	src/base/map.c \
	src/base/map.h \
	src/base/memory.c \
	src/base/memory.h \
	src/base/pathname.c \
	src/base/pathname.h \
	src/base/program.c \
	src/base/program.h \
	src/base/text.c \
	src/base/text.h \
	src/base/tree.c \
	src/base/tree.h
