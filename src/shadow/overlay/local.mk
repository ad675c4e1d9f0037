libunscathed_a_SOURCES += \
	src/shadow/overlay/layers.c \
	src/shadow/overlay/layers.h \
	src/shadow/overlay/mounts.c \
	src/shadow/overlay/mounts.h \
	src/shadow/overlay/overlay.c \
	src/shadow/overlay/overlay.h \
	src/shadow/overlay/repair.c \
	src/shadow/overlay/repair.h
