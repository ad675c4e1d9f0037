libunscathed_a_SOURCES += \
	src/run/audit.c \
	src/run/audit.h \
	src/run/commands.c \
	src/run/commands.h \
	src/run/inheritance.c \
	src/run/inheritance.h \
	src/run/judgement.c \
	src/run/judgement.h \
	src/run/leftovers.c \
	src/run/leftovers.h \
	src/run/mount_proxy.c \
	src/run/mount_proxy.h \
	src/run/outlet.c \
	src/run/outlet.h \
	src/run/run.c \
	src/run/run.h \
	src/run/session.h \
	src/run/wall.c \
	src/run/wall.h \
	src/run/workspace.c \
	src/run/workspace.h
