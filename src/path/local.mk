libunscathed_a_SOURCES += \
	src/path/lens.c \
	src/path/lens.h \
	src/path/mounts.c \
	src/path/mounts.h \
	src/path/name.c \
	src/path/name.h \
	src/path/proc_links.c \
	src/path/proc_links.h \
	src/path/resolve.c \
	src/path/resolve.h
