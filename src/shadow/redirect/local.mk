libunscathed_a_SOURCES += \
	src/shadow/redirect/redirect.c \
	src/shadow/redirect/redirect.h \
	src/shadow/redirect/shortcuts.c \
	src/shadow/redirect/shortcuts.h \
	src/shadow/redirect/steer_exec.c \
	src/shadow/redirect/steer_inspection.c \
	src/shadow/redirect/steer_paths.c \
	src/shadow/redirect/steer_socket.c \
	src/shadow/redirect/upper.c \
	src/shadow/redirect/upper.h
