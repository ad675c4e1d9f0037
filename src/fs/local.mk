libunscathed_a_SOURCES += \
	src/fs/aliases.c \
	src/fs/aliases.h \
	src/fs/mounts.c \
	src/fs/mounts.h \
	src/fs/name.c \
	src/fs/name.h \
	src/fs/reach.c \
	src/fs/reach.h \
	src/fs/resolve.c \
	src/fs/resolve.h \
	src/fs/view.c \
	src/fs/view.h
