libunscathed_a_SOURCES += \
	src/shadow/move.c \
	src/shadow/move.h \
	src/shadow/namespaces.c \
	src/shadow/namespaces.h \
	src/shadow/overlay.c \
	src/shadow/overlay.h \
	src/shadow/overlay_mend.c \
	src/shadow/overlay_mend.h \
	src/shadow/overlay_mounts.c \
	src/shadow/overlay_mounts.h \
	src/shadow/redirect.c \
	src/shadow/redirect.h \
	src/shadow/rejoin.c \
	src/shadow/rejoin.h \
	src/shadow/shadow.c \
	src/shadow/shadow.h \
	src/shadow/shortcuts.c \
	src/shadow/shortcuts.h \
	src/shadow/stand_in.c \
	src/shadow/stand_in.h \
	src/shadow/steer_exec.c \
	src/shadow/steer_paths.c \
	src/shadow/steer_socket.c \
	src/shadow/steer_view.c \
	src/shadow/upper.c \
	src/shadow/upper.h
