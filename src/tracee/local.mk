libunscathed_a_SOURCES += \
	src/tracee/memory.c \
	src/tracee/memory.h \
	src/tracee/proc.c \
	src/tracee/proc.h \
	src/tracee/registers.h \
	src/tracee/registers_x86_64.c \
	src/tracee/tracee.h
