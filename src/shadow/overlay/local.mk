libunscathed_a_SOURCES += \
	src/shadow/overlay/copy_up.c \
	src/shadow/overlay/copy_up.h \
	src/shadow/overlay/layers.c \
	src/shadow/overlay/layers.h \
	src/shadow/overlay/mounts.c \
	src/shadow/overlay/mounts.h \
	src/shadow/overlay/move.c \
	src/shadow/overlay/move.h \
	src/shadow/overlay/namespaces.c \
	src/shadow/overlay/namespaces.h \
	src/shadow/overlay/outputs.c \
	src/shadow/overlay/outputs.h \
	src/shadow/overlay/overlay.c \
	src/shadow/overlay/overlay.h \
	src/shadow/overlay/rejoin.c \
	src/shadow/overlay/rejoin.h \
	src/shadow/overlay/repair.c \
	src/shadow/overlay/repair.h \
	src/shadow/overlay/stand_in.c \
	src/shadow/overlay/stand_in.h
